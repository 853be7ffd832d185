"""A model file that the real llama-server loads in an instant. Its weights are random, and so is its talk."""

import gguf
import numpy as np

WIDTH, HEADS, CONTEXT = 32, 2, 16384
TEMPLATE = "{% for message in messages %}{{ message.role }}: {{ message.content }}\n{% endfor %}assistant: "
WORDS = ("▁well", "▁hello", "▁there")
# Held to a few words and then an end, so that its reply is whole.
ARGUMENTS = """--threads 1 --grammar 'root ::= "Hello" (" well" | " there"){3}'"""


def write_model(path):
    kinds = {"<unk>": gguf.TokenType.UNKNOWN} | dict.fromkeys(("<s>", "</s>"), gguf.TokenType.CONTROL)
    kinds |= {f"<0x{byte:02X}>": gguf.TokenType.BYTE for byte in range(256)}
    kinds |= dict.fromkeys(WORDS, gguf.TokenType.NORMAL)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(kinds))
    writer.add_token_types(list(kinds.values()))
    writer.add_token_scores([0.0] * len(kinds))
    writer.add_chat_template(TEMPLATE)
    layers = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    shapes = {f"blk.0.{name}": (WIDTH, WIDTH) for name in layers}
    shapes |= dict.fromkeys(("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"), (WIDTH,))
    shapes |= dict.fromkeys(("token_embd", "output"), (len(kinds), WIDTH))
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random.normal(0, 0.1, shape).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
