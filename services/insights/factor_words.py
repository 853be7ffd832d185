"""What a factor's name says about the order of causes, where its days cannot show it."""

import re

from services.core.factor_source import factor_name
from services.factors.outcome_words import NOTED
from services.health.metrics import METRICS

_EXPOSURES = """
    alcohol wine beer cider cocktail whisky whiskey vodka champagne prosecco booze cheese gluten dairy lactose
    msg aspartame flight overtime
    alkohol wein rotwein weißwein bier sekt käse alcool vin bière fromage vino cerveza queso birra formaggio
    álcool vinho cerveja queijo wijn kaas öl rödvin rødvin viini olut wino piwo víno pivo şarap bira
    алкоголь вино пиво водка сыр 酒 饮酒 红酒 啤酒 お酒 飲酒 ワイン ビール 술 음주 와인 맥주"""
_EXPOSURE_WORDS = {factor_name(word) + end for word in _EXPOSURES.split() for end in ("", "s")}
_WITHOUT = {"no", "non", "free", "without", "kein", "ohne", "sans", "sin", "senza", "sem", "bez", "без"}
_RELIEF = re.compile(
    r"pain_?(killer|relie|med)|analg[eé]s|ibuprofen|paracetamol|acetaminophen|aspirin|naproxen|triptan|antacid"
    r"|advil|tylenol|excedrin|nurofen|doliprane|schmerz(tablette|mittel)|antalgique|antidolor|pijnstiller"
    r"|przeciwból|обезбол|ибупрофен|парацетамол|止痛|鎮痛|진통제"
)
_MEDICINE = re.compile(
    r"(^|_)(pills?|meds?|drugs?|doses?|\d*mg|mcg|insulin|lithium|inhaler|injection)(_|$)|tablet|medi[ck][aei]"
    r"|m[eé]dicament|preventi|prophyla|pastilla|таблет|лекарств|药|薬"
    r"|(olol|pril|sartan|statin|mab|gepant|[tz]yline?|xetine?|pram|traline?|faxine?|amate?|proate?|pam)(_|$)"
)
_HOURS_SLEPT = re.compile(
    rf"(hours_(of_)?)?(sleep|slept|schlaf|sommeil|sueño|sonno|sono|slaap|sömn|сон)"
    rf"(_h|_hrs|_duration|_score|dauer|{NOTED})?"
)


def is_exposure(factor: str) -> bool:
    """Nobody takes it as a remedy, so it can be a trigger within the day."""
    words = set(factor_name(factor).split("_"))
    return bool(words & _EXPOSURE_WORDS) and not words & _WITHOUT and not is_medicine(factor)


def is_painkiller(factor: str) -> bool:
    return bool(_RELIEF.search(factor))


def is_medicine(factor: str) -> bool:
    return is_painkiller(factor) or bool(_MEDICINE.search(factor))


def is_of_the_night(factor: str) -> bool:
    """The watch's figure or the owner's own, which both carry the date of waking."""
    metric = METRICS.get(factor.removesuffix(NOTED))
    return metric.night if metric else bool(_HOURS_SLEPT.fullmatch(factor))
