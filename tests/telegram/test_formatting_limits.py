import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.telegram.splitting import render
from tests.support import reply_delivery, telegram_rules


async def sent(markdown):
    [messages] = await reply_delivery.deliver([markdown])
    return messages


@pytest.mark.parametrize("cluster", ["🏃", "👨‍👩‍👧", "🇵🇱", "👍🏽", "e\u0301"])
async def test_an_unbroken_run_is_split_between_whole_characters(cluster):
    text = "a" + cluster * 2100
    parts = [message.text for message in await sent(text)]
    assert "".join(parts) == text
    assert {part.replace(cluster, "") for part in parts} == {"a", ""}


async def test_a_cluster_longer_than_a_message_still_arrives():
    text = "e" + "\u0301" * 9000
    assert "".join(message.text for message in await sent(text)) == text


async def test_formatting_carries_across_a_split():
    code = "\n".join(f"    line_{n:04} = 1000" for n in range(300))
    first, second = await sent(f"**Before\n\n```python\n{code}\n```\n\nafter**")
    assert code in f"{first.text}\n{second.text}"
    assert [(e["type"], e["language"]) for e in first.entities + second.entities] == [("pre", "python")] * 2
    for message in await sent(f"**{'word ' * 1200}end**"):
        assert message.entities == [{"type": "bold", "offset": 0, "length": len(message.text)}]


@pytest.mark.parametrize("line", ["> a\n", "> a\n\n", "> **a**\n"])
async def test_many_quoted_lines_arrive_within_the_entity_limit(line):
    messages = await sent(line * 1300)
    assert [word for message in messages for word in message.text.split()] == ["a"] * 1300
    assert all(message.entities[0]["type"] == "blockquote" for message in messages)


async def test_an_intro_and_one_long_paragraph_arrive_whole():
    text = "Intro:\n" + "word " * 999 + "done."
    first, second = await sent(text)
    assert f"{first.text} {second.text}" == text


def test_splits_prefer_a_paragraph_then_a_line():
    head, tail = "word " * 500 + "end", "word " * 200 + "\n" + "word " * 200
    assert render(f"{head}\n\n{tail}")[0].text == head
    assert render(f"{head}\n{'word ' * 500}")[0].text == head


async def test_long_addresses_are_spread_out_and_each_link_stays_with_its_host():
    links = f"[two words](https://example.org/{'a' * 1500}) " * 20
    for text in [links, "x" * 4085 + " [two words](https://example.org)"]:
        for message in await sent(text):
            assert sum(len(entity["url"]) for entity in message.entities) <= 4096
            assert message.text.count("two words (example.org)") == len(message.entities)


async def test_a_long_stretch_of_white_space_makes_no_empty_message():
    assert [message.text.strip() for message in await sent(f"a{' ' * 20_000}b")] == ["a", "b"]


async def test_every_commonmark_example_arrives_with_no_text_lost(test_data):
    examples = reply_delivery.commonmark_examples(test_data)
    delivered = await reply_delivery.deliver(example["markdown"] for example in examples)
    lost = {
        example["example"]: missing
        for example, messages in zip(examples, delivered, strict=True)
        if (missing := reply_delivery.lost_from_example(example, messages))
    }
    assert (len(examples), lost) == (652, {})


async def test_generated_long_replies_arrive_with_every_word_in_order():
    replies = [reply_delivery.long_reply(seed) for seed in range(20)]
    delivered = await reply_delivery.deliver(source for source, _ in replies)
    for (_, words), messages in zip(replies, delivered, strict=True):
        assert reply_delivery.lost_words(words, messages) == []
        assert reply_delivery.lost_words(words, messages[1:]), "the judge must notice a missing message"


MARKUP = [
    *"*_`[]()<>|\\#! \n\0a🏃\ud83c",
    "**",
    "~~",
    "\n> ",
    "\n- ",
    "\n```",
    "\n-|-\n",
    "](http://a.org)",
    "]: ",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(MARKUP), max_size=25).map("".join), st.sampled_from([1, 1, 250]))
def test_any_jumble_of_markup_is_acceptable_and_keeps_its_emoji(jumble, repeats):
    parts = render(jumble * repeats)
    for part in parts:
        telegram_rules.check_text(part.text, [entity.to_dict() for entity in part.entities])
    assert sum(part.text.count("🏃") for part in parts) >= jumble.count("🏃") * repeats or "]: " in jumble
