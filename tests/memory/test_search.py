import pytest

from services.memory.fact import Fact
from services.memory.search import search_facts
from tests.dashboard.test_pages import remember

STATEMENTS = [
    "Works in catering",
    "Has two cats",
    "Lived in the UK",
    "Walks the dog in Łódź",
    "Runs to cities",
    "Takes vitamin B12",
    "Takes vitamin D",
    "Writes C",
    "Writes C++",
    "Saves 200 € monthly",
    "Is allergic to penicillin",
    "家里有一只猫",
    "Ma kota",
]
FACTS = [Fact(topic="health", statement=statement) for statement in STATEMENTS]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("UK", ["Lived in the UK"]),
        ("in the uk?", ["Lived in the UK"]),
        ("cat", ["Has two cats", "Works in catering"]),
        ("my cat's", ["Has two cats", "Works in catering"]),
        ("dogs", ["Walks the dog in Łódź"]),
        ("lodz", ["Walks the dog in Łódź"]),
        ("city", ["Runs to cities"]),
        ("running", ["Runs to cities"]),
        ("b12", ["Takes vitamin B12"]),
        ("vitamin d", ["Takes vitamin D", "Takes vitamin B12"]),
        ("c++", ["Writes C++", "Writes C"]),
        ("€", ["Saves 200 € monthly"]),
        ("allergies", ["Is allergic to penicillin"]),
        ("pen", ["Is allergic to penicillin"]),
        ("猫", ["家里有一只猫"]),
        ("kot", ["Ma kota"]),
        ("20", []),
        ("%", []),
    ],
)
def test_a_fact_is_found_by_any_form_of_its_words(words, found):
    assert [fact.statement for fact in search_facts(FACTS, words)] == found


async def test_telegram_pages_through_all_that_is_found(owner):
    for number in range(12):
        remember(owner.app, f"Fed cats in {2000 + number}")
    [first] = await owner.command("/memory my cat")
    [second] = await owner.tap(first, "2 more")
    assert first.text.count("Fed cats") == 10
    assert second.text.endswith("1. Fed cats in 2010\n2. Fed cats in 2011")
