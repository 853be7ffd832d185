"""Conversations as ChatGPT and Claude export them. The owner speaks first, and then each in turn."""


def chatgpt(key, title, *texts, at=1_700_000_000):
    mapping = {"0": {"id": "0", "message": None, "parent": None}}
    for number, text in enumerate(texts, 1):
        message = {
            "author": {"role": "user" if number % 2 else "assistant"},
            "create_time": at + number,
            "content": {"content_type": "text", "parts": [text]},
        }
        mapping[str(number)] = {"id": str(number), "message": message, "parent": str(number - 1)}
    return {"title": title, "create_time": at, "mapping": mapping, "current_node": str(len(texts)), "id": key}


def claude(key, title, *texts):
    messages = [
        {
            "uuid": str(number),
            "parent_message_uuid": str(number - 1),
            "sender": "human" if number % 2 else "assistant",
            "created_at": f"2025-10-01T23:30:{number:02}Z",
            "text": "This block is not supported.",
            "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": text}],
        }
        for number, text in enumerate(texts, 1)
    ]
    return {"uuid": key, "name": title, "chat_messages": messages}
