"""Words that stand for the steps of a scale, such as mild, moderate and severe."""

from collections.abc import Mapping

type Ladder = Mapping[str, int]


def _ladder(first: int, *steps: str) -> Ladder:
    return {word: grade for grade, words in enumerate(steps, first) for word in words.split(", ")}


SEVERITY = _ladder(
    0,
    "none, no, false, keine, kein, nein, aucun, aucune, ninguno, nada, nessuno, nenhum, geen, brak, нет",
    "mild, slight, leicht, léger, légère, leve, lieve, licht, lekki, łagodny, слабая, лёгкая, 轻度, 軽度",
    "moderate, mittel, mäßig, modéré, modérée, moderado, moderada, moderato, matig, umiarkowany, умеренная,"
    " 中度, 中等度",
    "severe, very severe, unbearable, stark, schwer, sévère, fort, forte, fuerte, severo, severa, grave,"
    " ernstig, silny, ciężki, сильная, 重度",
)
LEVEL = _ladder(1, "very low", "low", "medium, normal, ok, okay", "high", "very high")
QUALITY = _ladder(
    1,
    "awful, terrible, very bad",
    "bad, poor, low",
    "meh, ok, okay, neutral, fine",
    "good",
    "great, very good",
)


def graded[Key](texts: dict[Key, str], *ladders: Ladder) -> dict[Key, str]:
    """A column with those words as numbers, if more than half of its cells are one ladder's or numbers."""
    words = {key: text.strip().casefold() for key, text in texts.items() if text.strip()}
    ladder = max(ladders, key=lambda ladder: sum(word in ladder for word in words.values()))
    if 2 * sum(word in ladder or word.isdecimal() for word in words.values()) <= len(words):
        return texts
    return texts | {key: str(ladder[word]) for key, word in words.items() if word in ladder}


def graded_by_severity[Key](texts: dict[Key, str]) -> dict[Key, str]:
    """For a column of any name. "None" is 0 only beside a mild, moderate or severe."""
    is_severity = any(SEVERITY.get(text.strip().casefold()) for text in set(texts.values()))
    return graded(texts, SEVERITY) if is_severity else texts
