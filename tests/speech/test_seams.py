import numpy as np
import pytest

from services.speech import seams
from tests.speech.recordings import RATE, noise


def talk(seconds, pauses):
    """Steady sound with silences, given as {start: length} in seconds."""
    sound = noise("white", seconds).astype(np.float32)
    for start, length in pauses.items():
        sound[int(start * RATE) : int((start + length) * RATE)] *= 0.01
    return sound


def test_speech_is_cut_in_its_longest_pauses_and_no_sample_is_lost():
    speech = talk(40, {5: 1, 11: 0.3, 14: 1, 17: 0.3, 27: 0.3})
    passages = seams.cut(speech)
    first, second, _ = np.cumsum([len(passage.samples) for passage in passages]) / RATE
    assert 14.1 < first < 14.9
    assert 27.1 <= second <= 27.2
    assert not any(passage.overlaps for passage in passages)
    assert np.array_equal(np.concatenate([passage.samples for passage in passages]), speech)


@pytest.mark.parametrize("pauses", [{}, {13: 0.1}], ids=["no silence", "the silence before a p"])
@pytest.mark.parametrize("seconds", [18.1, 65])
def test_passages_overlap_where_a_cut_may_fall_in_a_word(seconds, pauses):
    speech = talk(seconds, pauses)
    first, *others = seams.cut(speech)
    assert [passage.overlaps for passage in [first, *others]] == [False] + [True] * len(others)
    assert all(4 < len(passage.samples) / RATE < 19 for passage in [first, *others])
    rest = [passage.samples[2 * RATE :] for passage in others]
    assert np.array_equal(np.concatenate([first.samples, *rest]), speech)


def test_a_halved_passage_still_overlaps_the_one_before():
    first, second = seams.halve(seams.SpokenPassage(talk(12, {0.5: 1, 8: 0.5}), overlaps=True))
    assert (first.overlaps, second.overlaps, len(first.samples) // RATE) == (True, False, 8)


@pytest.mark.parametrize(
    ("before", "after", "joined"),
    [
        (
            "I went to the bank and par",
            "Into the bank and parked there.",
            "I went to the bank and parked there.",
        ),
        ("We met her Old friend.", "Her old friend was late.", "We met her Old friend was late."),
        ("今日は銀行に行ってか", "は銀行に行ってから帰った", "今日は銀行に行ってから帰った"),
        ("und viele weitere.", "Weitere mit Angehörigen", "und viele weitere mit Angehörigen"),
        ("She said no", "nobody came", "She said no nobody came"),
        ("in the middle of a sentence.", "middle of the centre. So", "in the middle of the centre. So"),
        (
            "Then I need to call the bank, and to call the",
            "to call the dentist.",
            "Then I need to call the bank, and to call the dentist.",
        ),
        (
            "Buy milk for Anna and bread for",
            "bread for Tom, more milk for Anna and eggs.",
            "Buy milk for Anna and bread for Tom, more milk for Anna and eggs.",
        ),
        ("Thank you, thank you so", "thank you so much", "Thank you, thank you so much"),
        ("", "Yes.", " Yes."),
        ("I fed the cat", "and took the bus", "I fed the cat and took the bus"),
        (
            "Call the dentist. " + "It hurts. " * 6 + "Before noon if",
            "before noon if I can. Call the dentist.",
            "Call the dentist. " + "It hurts. " * 6 + "Before noon if I can. Call the dentist.",
        ),
    ],
)
def test_words_heard_in_both_passages_are_written_once(before, after, joined):
    assert seams.splice(before, after) == joined
