"""The words by which a message asks, denies, or names an amount or a time. Most are English."""

import re
from datetime import date, datetime, time, timedelta

from services.core.wording import month_name

MAX_DAYS_BACK = 7
ABOUT_NOW = timedelta(minutes=15)
_LANGUAGES = ("en", "pl", "de", "es", "fr", "it", "pt", "nl", "sv", "ru", "uk")


def _any(listed: str) -> str:
    return f"(?:{'|'.join(listed.split())})".replace("_", r"\s")


_NEGATIONS = "not never nie nicht pas non não не"
_DENIALS = f"""{_NEGATIONS}
no none nor without cannot t dont didnt havent wont forgot forget skipped skip missed stopped instead
bez zapomniałem zapomniałam kein keine keinen ohne vergessen nunca sin olvidé ne sans oublié senza sem
niet geen zonder inte ikke нет без забыл забыла ні 不 没 沒
"""
DENIALS = frozenset(_DENIALS.split())
_NOT_SO = _any(rf"{_NEGATIONS} nothing no(?=_\w+_(?:is|was|has|have)\b) if once whenever nichts kein\w*")
NOT_SO = re.compile(rf"(?i)\b{_NOT_SO}\b|n't\b")
"""In a reply's clause: what it names has not been done."""
OFFER = re.compile(r"(?i)\b(?:(?:tell|send|ask|give|show) me|let me know|say)\b.*\band I(?:'ll| will)\b")
"""In a reply: "Tell me about your day, and I'll note it" promises nothing yet."""
_SMALL_WORDS = "a an the my i it them to and or any did didn do don have haven take taken ani oder"
SMALL_WORDS = frozenset(_SMALL_WORDS.split())
"""A clause of only these says nothing by itself."""
DO_NOT_FORGET = re.compile(
    r"(?i)\b(?:(?:don['’]?t|not|never) (?:let me |to )?forget|nie (?:daj mi )?zapomn\w+|nicht vergessen)\b"
)
SENTENCE = re.compile(r".+?(?:[.!?…]+(?![\w.!?…])|[。！？]+|$)\s*", re.MULTILINE)
CLAUSE_END = re.compile(r"(?i),(?!\d)|[;，；—]|\s[-–]\s|\b(?:but|because|so|ale|bo|aber|weil|pero|mais|но)\b")
ABBREVIATION = re.compile(
    r"(?i)\b(?:(?![ap]\.m\.)[^\W\d]\.[^\W\d]|dr|mrs?|ms|prof|vs|cf|approx|incl|esp|np|tzn|tj|bzw|ggf)\. +$"
)

_OPENERS = "please also and"
LEAD_IN = rf"\W*(?:{_any(f'{_OPENERS} bitte hey hi ok okay oh (?:can|could|would)_you')}\b\W*)*"
NOTE_OPENERS = _any(f"{_OPENERS} oh btw by_the_way note remember log save diary that this down")
POLITE_REQUEST = re.compile(r"(?i)\b(?:can|could|would|will) you (?!tell|show|explain)|\bplease\b")
KEEP_THIS = _any(r"""
remember_(?:that|this|I|my)\b note(?:_this|_that|_down)?\s*[:,] note_(?:that|down)\b log\b add\b.*\bto_my\b
(?:merke?_dir|notiere?|zapisz|zanotuj|zapamiętaj|anota|apunta|запиши|запомни)\b
""")
"""How the owner asks for something to be kept. Whatever the reply then says, they will take it as done."""
_ORDERS = _any("""
tell show give remind explain describe summari[sz]e translate find search look_up check list compare suggest
recommend help send reply answer forward draft open fetch delete remove cancel let_me
powiedz opowiedz pokaż przypomnij wyjaśnij streść podsumuj przetłumacz znajdź sprawdź wyślij czy
sag erzähl zeig erinnere erkläre? fasse? übersetze dime explica recuérdame traduce dis explique résume
расскажи покажи напомни объясни переведи найди
""")
_QUESTIONS = _any(r"""
(?:what|how)(?!_an?\b) (?:why|who|which|where|when)_(?:is|are|was|do|does|did|should|can|will)
(?:can|could|would|will|should|shall|do|did|am|may)_(?:i|you) is does
""")
QUESTION_START = re.compile(rf"(?i){LEAD_IN}{_QUESTIONS}\b")
_KEEP = _any("save log note remember add keep record put write store file zapisz zapamiętaj")
_POINTERS = _any(r"""
what everything co (?:this|that|it|these|those|them|to)(?=\W*$|_(?:in|into|to|for|as|down|please)\b[^:]*$)
the_.*\b(?:diary|journal|notes?)(?=\W*$)
""")
REQUEST = re.compile(
    rf"(?i)\W*(?:{_any(f'{_OPENERS} bitte proszę now then just')}\s+)*"
    rf"(?:{_ORDERS}|{_QUESTIONS}|{_KEEP} (?:down )?{_POINTERS}|\w+ (?:this|that)(?=\W*$)"
    r"|(?:don['’]?t|do not) (?:let me )?forget(?! that| i\b))(?![\w-])"
)
"""Matches the start of a clause that asks the assistant for something."""

_COURTESIES = "hi hello hey thanks thank you please ok okay great good morning night"
_PLAIN_WORDS = f"""{_COURTESIES}
what how when which is are was were do does did have has had can could will would s m i me my it this the
a an and or of in on at for to with than there any anything much many far long well up go going about
today tonight tomorrow yesterday day days week weeks weekend month months year now time last next past before
afternoon evening so best worst most average usual compare compared look looks show chart planned
sleep slept score hrv resting heart rate stress steps mood run walk workouts eat calendar agenda plans weather
reminders tasks list
"""
_PLAIN_QUESTION = re.compile(
    rf"(?i)\s*(?:{_any(_COURTESIES)}\b\s*)*"
    rf"(?:(?:and\s)?{_QUESTIONS}(?:[\s'’]+(?:{_any(_PLAIN_WORDS)}|\d+)\b)*\s*)?"
)

_CLOCK = re.compile(
    r"\b(?:at|around|about|o|um|às|à|alle|a las|в)\s+(\d\d?)(?:[:.]\d\d)?(?!\d)"
    r"|\b(\d\d?)(?::\d\d|(?:\.\d\d)?\s*(?:[ap]\.?m|uhr|o.clock)\b)"
)
_PARTS_OF_DAY = _any(r"""
morning noon midday afternoon evening night tonight midnight breakfast lunch dinner supper bed bedtime woke
waking earlier ago rano południ\w+ wiecz\w+ noc\w* śniadani\w+ obi[ae]d\w* kolacj\w+ temu wcześniej
morgens? früh\w* mittag\w* abend\w* nacht\w* vorhin mañana tarde noche hace matin midi soir утром вечером
""")
_YESTERDAY = _any(r"yesterday last_night wczoraj\w* gestern ayer anoche hier ieri ontem gisteren igår вчера")
_DAYS_AGO = _any(r"""
(?:days?|week)_ago before_yesterday last_week weekend przedwczoraj dni_temu
vorgestern tagen anteayer позавчера
""")
_AMOUNTS = {0.25: "quarter ¼", 0.5: "half ½ pół", 2: "two double twice dwa dwie", 3: "three trzy", 4: "four"}
_MEASURES = _any(r"""
x × a an of my the more times mg g ml iu tabs? tablet\w* pills? capsules? doses? drops? puffs?
""")
_AFTER_AMOUNT = _any("at for with after before and this today yesterday last in on")


def _says(message: str, pattern: str) -> bool:
    return bool(re.search(rf"(?i)\b{pattern}\b", message))


def is_plain_question(message: str) -> bool:
    """Whether it only greets or asks, in words that can tell nothing lasting.

    A question may hold facts, so any other word, in whichever language, makes it no plain one.
    """
    return all(_PLAIN_QUESTION.fullmatch(clause) for clause in re.split(r"[.,;!?\n]", message))


def names_amount(before: str, after: str, dose: float) -> bool:
    """Whether the amount stands by the name, given the text on each side. An hour is no amount."""
    before, after = (_CLOCK.sub(" at … ", side.casefold()) for side in (before, after))
    figure = f"{dose:g}".replace(".", "[.,]").replace("+", "")
    amount = rf"(?<![\d.,/])(?<![^\W\dx]){_any(f'{figure} {_AMOUNTS.get(dose, "")}')}"
    return bool(
        re.search(rf"{amount}(?:\s*{_MEASURES})*\s*$", before)
        or re.match(rf"[\s,:(x×]*{amount}(?:\s*{_MEASURES})*\s*(?:$|[,.;!)](?!\d)|{_AFTER_AMOUNT}\b)", after)
    )


def names_day(message: str, day: date, today: date) -> bool:
    """Whether the message points to this day of the past week. Today needs no word."""
    days_back = (today - day).days
    if not 0 < days_back <= MAX_DAYS_BACK:
        return days_back <= 0
    month = month_name(day, short=True)
    cues = [_DAYS_AGO, day.isoformat(), rf"{day.day}(?:st|nd|rd|th|[./]0?{day.month}| {month}\w*)"]
    cues += [rf"{month}\w* {day.day}", *[_YESTERDAY] * (days_back == 1)]
    from babel.dates import get_day_names

    # A weekday's last letter may be inflected.
    cues += [get_day_names("wide", locale=each)[day.weekday()][:-1] + r"\w" for each in _LANGUAGES]
    return _says(message, f"(?:{'|'.join(cues)})")


def names_time(message: str, day: date, at: time | None, now: datetime) -> bool:
    """Whether the message points to this moment. Now needs no word."""
    if not names_day(message, day, now.date()):
        return False
    ago = now.replace(tzinfo=None) - datetime.combine(day, at or now.time(), tzinfo=None)
    if not at or ago <= ABOUT_NOW:
        return ago >= -ABOUT_NOW
    if hours := {int(first or second) % 12 for first, second in _CLOCK.findall(message.casefold())}:
        return at.hour % 12 in hours
    return day < now.date() or _says(message, _PARTS_OF_DAY)
