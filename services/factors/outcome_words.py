"""The names that plainly say how someone is, in many languages."""

import re
from enum import Enum, auto
from functools import lru_cache

from services.core.factor_source import factor_name

AT_ALL = "_at_all"
"""Ends the name of a yes or no that is kept apart from a scale of the same name."""
NOTED = "_noted"
"""Ends the name of a health figure that the owner types into their notes."""
STRESS_RATING = "stress_rating"
"""The owner's own, since `stress` is the watch's."""


class Sense(Enum):
    GOOD = auto()
    SLEEP = auto()
    """Good, and about the night that ended on its day."""
    SYMPTOM = auto()
    WEIGHT = auto()


_WORDS = {
    Sense.GOOD: """
        mood happiness wellbeing well-being energy focus concentration motivation productivity readiness
        stimmung laune wohlbefinden befinden energie fokus konzentration humeur moral bien-être énergie
        ánimo estado-de-ánimo humor bienestar energía concentración umore benessere energia concentrazione
        bem-estar disposição foco stemming humeur humör humør energi mieliala nastrój samopoczucie
        koncentracja nálada настроение самочувствие энергия настрій самопочуття енергія ruh-hali enerji
        心情 情绪 精力 気分 元気 体調 기분 컨디션""",
    Sense.SLEEP: """
        sleep-quality schlafqualität qualité-du-sommeil calidad-del-sueño qualità-del-sonno qualidade-do-sono
        slaapkwaliteit sömnkvalitet jakość-snu качество-сна 睡眠质量 睡眠の質""",
    Sense.SYMPTOM: """
        pain ache headache migraine aura anxiety panic panic-attack depression irritability fatigue tiredness
        exhaustion stress nausea vomiting soreness stiffness dizziness vertigo bloating cramp heartburn reflux
        diarrhea diarrhoea constipation brain-fog itch itching eczema rash acne tinnitus cough fever
        sore-throat congestion palpitation hot-flash hot-flush flare flare-up symptom
        migräne angst müdigkeit erschöpfung übelkeit schwindel blähungen krämpfe sodbrennen durchfall husten
        douleur mal-de-tête maux-de-tête mal-de-dos mal-au-ventre céphalée anxiété nausée vertige ballonnement
        dolor migraña jaqueca cefalea ansiedad cansancio fatiga estrés náusea mareo hinchazón
        dolore mal-di-testa mal-di-schiena emicrania ansia stanchezza vertigini gonfiore
        dor enxaqueca ansiedade cansaço fadiga estresse enjoo tontura
        vermoeidheid misselijkheid duizeligheid migrän smärta ångest trötthet illamående yrsel
        migræne hovedpine smerte træthed kvalme migreeni päänsärky kipu ahdistus väsymys pahoinvointi
        ból migrena lęk niepokój zmęczenie stres nudności mdłości zawroty-głowy wzdęcia
        bolest migréna úzkost únava nevolnost боль мигрень тревога тревожность усталость стресс тошнота
        головокружение біль мігрень тривога втома нудота ağrı migren kaygı yorgunluk
        头痛 頭痛 头疼 偏头痛 片頭痛 疼痛 痛み 腰痛 腹痛 焦虑 不安 疲劳 疲労 恶心 吐き気 头晕 めまい
        压力 ストレス 두통 편두통 통증 불안 피로 스트레스""",
    Sense.WEIGHT: """
        weight body-weight gewicht poids peso vikt vægt paino waga váha вес вага 体重 체중""",
}
_SENSES = {factor_name(word): sense for sense, words in _WORDS.items() for word in words.split()}
_FILLERS = re.compile(
    r"(?<![^_])(at_all|level|score|rating|severity|intensity|overall|daily|today|morning|evening|am|pm"
    r"|kg|lbs?|\d+)(?![^_])"
)
_PAIN_SOMEWHERE = re.compile(
    r"(?!no_|anti_|without_).*(_pain|_ache|_headache|_migraine|(?:back|stomach|tooth|ear|belly)ache|_cramps"
    r"|schmerz(en)?|kopfweh|pijn|värk|_боль|_біль|_ağrısı)|(douleur|dolor|dolore|dor|ból|bolest|боль)_.+"
)


@lru_cache(maxsize=4096)
def sense_of(name: str) -> Sense | None:
    """So for `pain_level` and `knee_pain`, but not for `pain_killer` or `energy_drink`."""
    name = factor_name(name)
    core = factor_name(_FILLERS.sub("", name))
    sense = _SENSES.get(core) or _SENSES.get(core.removesuffix("s"))
    return sense or (Sense.SYMPTOM if _PAIN_SOMEWHERE.fullmatch(core) else None)


def own_name(name: str) -> str:
    """What the owner's own rating is stored as."""
    return STRESS_RATING if name == "stress" else name
