import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.telegram.splitting import render
from services.core import literal


def shown(markdown):
    [part] = render(markdown)
    return part.text


def styled(markdown):
    [part] = render(markdown)
    units = part.text.encode("utf-16-le")
    return [(e.type, units[2 * e.offset :][: 2 * e.length].decode("utf-16-le")) for e in part.entities]


@pytest.mark.parametrize(
    "text",
    [
        "Saved to trip_plan_v2.md; HRV <40 & falling",
        "-5 degrees",
        ">40 ms is fine",
        "List<int> and <b>tags</b>",
        "<div>\n*kept*\n</div>",
        "2*3*4, (a+b)*(c+d)*2 and x**2 + y**2",
        "__init__.py, src/*.py, lib/*.md and https://example.org/_a_/",
        r"C:\Program Files\_old\.config\*\*.txt",
        r"\\server\share\#1",
        r"..\..\notes\[draft]",
        r"project\.git",
        "[[Trip plan]] [[_inbox_|Inbox]] [[a#b]]",
        "#health #sleep/deep",
        "one\ntwo\n\nthree",
        "7. seven\n7. again\n12) twelve",
        "42.",
        "#",
        '[unused]: https://example.org "Title"\n[note]: important',
    ],
)
def test_text_that_only_looks_like_markup_is_shown_as_written(text):
    assert (shown(text), styled(text)) == (text, [])


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("🏃 **a** *b* ~~c~~ `d`", [("bold", "a"), ("italic", "b"), ("strikethrough", "c"), ("code", "d")]),
        ("这是**重点**内容, **5**km, **a**/**b**", [("bold", text) for text in ("重点", "5", "a", "b")]),
        ("**notes/**. _docs/_ **src/*.py**", [("bold", "notes/"), ("italic", "docs/"), ("bold", "src/*.py")]),
        ("# A **b**", [("bold", "A b")]),
        ("**a `b` c**", [("bold", "a "), ("code", "b"), ("bold", " c")]),
        ("> a\n> > b\n\n> c", [("blockquote", "a\nb"), ("blockquote", "c")]),
        ("[`a`](https://example.org)", [("text_link", "a")]),
        (
            "[![a](https://example.net/i.png)](https://example.org)",
            [("text_link", "a (https://example.net/i.png)")],
        ),
    ],
)
def test_styles_nest_as_telegram_allows(markdown, expected):
    assert styled(markdown) == expected


@pytest.mark.parametrize(
    ("markdown", "text", "url"),
    [
        ('[Docs](https://example.org/a "Guide")', "Docs (example.org, Guide)", "https://example.org/a"),
        ("[Example.org docs](https://www.example.org)", "Example.org docs", "https://www.example.org"),
        ("<https://example.org/a.html>", "https://example.org/a.html", "https://example.org/a.html"),
        ("[](https://example.org)", "https://example.org", "https://example.org"),
        ("![Chart](https://example.org/é.png)", "Chart (example.org)", "https://example.org/%C3%A9.png"),
        ("[a][1]\n\n[1]: https://example.org", "a (example.org)", "https://example.org"),
        ("[mybank.example](https://bank.example)", "mybank.example (bank.example)", "https://bank.example"),
        (
            "[a.example/?b.example](https://b.example)",
            "a.example/?b.example (b.example)",
            "https://b.example",
        ),
        ("[é.example](https://é.example)", "é.example (xn--9ca.example)", "https://xn--9ca.example"),
        ("[a](https://a.example@b.example)", "a (https://a.example@b.example)", None),
        ("[Plan](notes/plan.md)", "Plan (notes/plan.md)", None),
        ("[Plan](obsidian://open?file=Plan)", "Plan (obsidian://open?file=Plan)", None),
        ("[Ann](tg://user?id=1)", "Ann (tg://user?id=1)", None),
        ("[App](http://localhost:8000)", "App (http://localhost:8000)", None),
        ("[App](http://example.org:99999)", "App (http://example.org:99999)", None),
    ],
)
def test_a_link_shows_where_it_leads(markdown, text, url):
    [part] = render(markdown)
    assert (part.text, [entity.url for entity in part.entities]) == (text, [url] if url else [])


def test_a_table_becomes_one_short_line_per_row():
    rows = [f"| {day} Jan | 7h10 | 52 | 48 | 81 |" for day in range(1, 8)]
    table = "\n".join(["| Night | Sleep | HRV | RHR | Score |", "|---|--:|--:|--:|--:|", *rows])
    expected = [f"{day} Jan · 7h10 · 52 · 48 · 81" for day in range(1, 8)]
    assert shown(table).split("\n") == ["Night · Sleep · HRV · RHR · Score", *expected]


def test_a_table_keeps_surplus_cells_and_inner_pipes():
    table = "a | b\n--|--\n1 | | 3\n[[n|alias]] | `x|y` \\| z\nAfter"
    assert shown(table) == "a · b\n1 · – · 3\n[[n|alias]] · x|y | z\nAfter"


def test_fence_information_is_kept():
    assert render("```python\nx\n```")[0].entities[0].language == "python"
    assert shown('```py title="a.py"\nx\n```') == 'py title="a.py"\nx'
    assert shown("```hello") == "hello"


@pytest.mark.parametrize(
    "deep",
    [
        "> " * 500 + "core",
        "- " * 500 + "core",
        "".join(f"{'  ' * depth}- item\n" for depth in range(60)) + "  " * 60 + "- core",
        "**" * 1500 + "core" + "**" * 1500,
        "![" * 200 + "core" + "](u)" * 200,
    ],
    ids=["quotes", "markers", "list", "emphasis", "images"],
)
def test_nesting_of_any_depth_keeps_its_text(deep):
    text = "".join(part.text for part in render(f"{deep}\n\nafter"))
    assert "core" in text and text.endswith("after")
    assert text.count("item") == deep.count("item")


def test_characters_that_cannot_be_sent_are_replaced_one_for_one():
    assert shown("a\ud83cb\0c\udfc3d\ud83c\udfc3") == "a\ufffdb\ufffdc\ufffdd🏃"


@pytest.mark.parametrize("blank", ["", " \n\t\r\n", "\u200b", " " * 9000], ids=len)
def test_blank_input_gives_no_message(blank):
    assert render(blank) == []


FRAGMENTS = [
    *"*_`~[]()<>&#|\\!-+=:./ \t\n\xa0a1é🏃",
    "&amp;",
    "1. ",
    "    ",
    "[[a]]",
    "C:\\",
    "<a:b",
    "__a__",
    "ab",
]
USER_TEXT = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12).map("".join) | st.text(
    st.characters(exclude_categories=["Cs", "Cc"]), min_size=1
)


@settings(max_examples=400)
@given(USER_TEXT)
def test_literal_text_is_shown_exactly_wherever_it_is_put(text):
    for markdown, plain in [
        ("{}", "{}"),
        ("Saved: {} (today)", "Saved: {} (today)"),
        ("Heard\n{}", "Heard\n{}"),
        ("> {}", "{}"),
        ("- {}", "• {}"),
        ("## {}", "{}"),
        ("**{}**.", "{}."),
        ("_{}_", "{}"),
        ("a|b\n-|-\nc|{}|", "a · b\nc · {}"),
    ]:
        rendered = shown(f"Top\n\n{markdown.format(literal(text))}\n\nEnd")
        assert rendered == f"Top\n\n{plain.format(text)}\n\nEnd"


@pytest.mark.parametrize(
    "text", ["Ran 5.2 km (easy), felt good.", "-5 & <40 now", "#run with [[Ann Lee]]", r"C:\Users\trip_plan"]
)
def test_literal_leaves_harmless_text_alone(text):
    assert literal(text) == text
