import json

import pytest
from pydantic import BaseModel

from services.core import DaywardError
from services.core.yaml_file import parse_yaml, read_yaml


class Room(BaseModel, extra="forbid"):
    name: str
    automatic: bool = False
    threshold: float = 0.75


class Rooms(BaseModel, extra="forbid"):
    words: list[str] = []
    rooms: list[Room] = []


def test_the_model_decides_what_a_value_is():
    text = "words: [no, 12:30, 007, 1.10, 2027-01-15, 'null']\nrooms:\n- {name: on, automatic: yes}"
    assert parse_yaml(text, "f", Rooms) == Rooms(
        words=["no", "12:30", "007", "1.10", "2027-01-15", "null"], rooms=[Room(name="on", automatic=True)]
    )


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\nwords:\nrooms: null\n---\n"])
def test_what_is_empty_takes_its_default(text):
    assert parse_yaml(text, "f", Rooms) == Rooms()


def test_a_merged_anchor_gives_way_to_own_keys():
    text = "rooms:\n- &a {name: a, threshold: 0.5}\n- {<<: *a, name: b}"
    assert parse_yaml(text, "f", Rooms).rooms[1] == Room(name="b", threshold=0.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["words:\r\n  - żółw 🐢\r\n", json.dumps({"words": ["żółw 🐢"]}, indent="\t")]
)
def test_files_as_editors_save_them(tmp_path, text, encoding):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_yaml(tmp_path / "f", Rooms).words == ["żółw 🐢"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("words:\n- żółw # 1\n- my #1 fan", "line 3: this # would begin a comment"),
        ("words:\n- 'a #1'\n- ticket #{{ item }}", "line 3: this # would begin a comment"),
        ("words: []\nrooms: []\nwords: []", "line 3: `words` already stands on line 1"),
        ("rooms:\n- name: a\n- threshold: 1\n  nmae: b", "line 4: `nmae` is not a known key"),
        ("rooms:\n- name: a\n- threshold: 1", "line 3: `name` is missing"),
        ("rooms:\n- name: a\n  threshold: 0,8", "line 3: `threshold`: Input should be a valid number"),
        ("rooms:\n- name: !abc:example.org", "line 2: put !abc:example.org in quotes"),
        ("words:\n- @ann:example.org", "line 2: .* in quotes"),
        ("words:\n- {{ text }}", "line 2: .* in quotes"),
        ("words:\n- 'open\n- b\n", "line 2: "),
        ("words:\n\t- a", "line 2: .* Indent with spaces"),
        ("words: []\n---\nrooms: []", "line 3: a second document"),
        ("\nwords: [\x07]", "line 2: .*control character"),
        ("```yaml\nwords: []\n```", "line 1: .* backticks"),
        ("words:\xa0[]\nrooms: []", "line 2: .* no-break spaces"),
        ("just a sentence", "line 1: the file should hold"),
        ("[" * 200_000, "line 1: .*depth"),
        ("[" * 900 + "]" * 900, "line 1: .*(too many|depth)"),
        ("words: &a [*a]", "line 1: .*too many"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(DaywardError, match=rf"^rooms\.yaml, {message}"):
        parse_yaml(text, "rooms.yaml", Rooms)


def test_files_that_cannot_be_read(tmp_path):
    path = tmp_path / "rooms.yaml"
    with pytest.raises(DaywardError, match="cannot be read"):
        read_yaml(path, Rooms)
    for data, message in ((b"words:\n- caf\xe9", "line 2: this is not UTF-8"), (b"#" * 2_000_000, "1 MB")):
        path.write_bytes(data)
        with pytest.raises(DaywardError, match=message):
            read_yaml(path, Rooms)
