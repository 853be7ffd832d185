"""Words left in a reminder's text that may belong to its time. Any of them makes it a question."""

import re
from difflib import get_close_matches

from services.core.day_words import MONTHS, NUMBER, WEEKDAY, WEEKDAYS, Phrase
from services.reminders.phrases import KINDS_OF_DAY, has_time_of_day, is_routine, part_of_day
from services.reminders.vocabulary import ANY_MONTH

_UNITS = r"(?:min(?:ute)?|h(?:ou)?r|day|night|week|weekend|weekday|fortnight|month|quarter|year)s?"
_DOTTED_DAY = r"(?:0?[1-9]|[12]\d|3[01])\.(?:0?[1-9]|1[0-2])"
_LABELS = (
    r"for|of|x|no\.?|number|chapter|page|room|gate|floor|level|part|step|unit|lesson|episode|season|size"
    r"|table"
    r"|platform|line|bus|route|flat|apt|version|phase|round|grade|year|week|day|section|task|item|ticket"
    r"|invoice"
    r"|order|pay|transfer|send|take|buy|owe|omega|covid|formula|windows|iphone|module|question|exercise|to"
)
LABELLED = re.compile(rf"(?i)(?<!\S)(?:{_LABELS}) $")
"""Before a number that counts or names something."""

_BEFORE = re.compile(
    r"(?i)(?<!\S)(?:before|after|until|till?|except|not|last|next|between|or|past|half|quarter|early|late|mid"
    rf"|(?:every|each)(?: \w+)?|other|(?<!for ){NUMBER} (?:day|week|month)s?|(?:few|per) {_UNITS}"
    rf"|(?:{WEEKDAY}|\d\S*(?: ?[ap]m)?|today|tomorrow|noon),? (?:and|&|to|-)|(?:at|in|around) \d\S*),? $"
)
_AFTER = re.compile(
    rf"(?i),? ?(?:(?:and|or|to|from|&|-|–|/|then|and then|and again) ?(?:at |on |in |every |the |next )?"
    rf"(?:\d|(?:{WEEKDAY}|tomorrow|noon|half|again|morning|evening|night|a half)s?\b)"
    r"|(?:except|excluding|unless|until|till?|but not|not on|or|every|each|starting|beginning|between"
    r"|after next"
    r"|ago|early|earlier|late|later|ish|[ap]m|o.?clock|thirty|fifteen|forty|onwards?|weeks?|fortnight"
    r"|months?|years?"
    rf"|twice|(?:next|last|this) (?:{_UNITS}|{WEEKDAY})|(?:at|in|around|on the"
    r"|the) \d\S*(?!\S)(?! (?-i:[A-Z]))"
    rf"|(?:minus|plus) \d+|(?-i:[A-Z]{{1,2}}[SDE]T(?<!GET)(?<!VET)(?<!SET)(?<!TEST)(?<!POST)"
    r"|[A-Z]\w+(?: [A-Z]\w+)? time)|(?:his|her|their) time|(?:utc|gmt) ?[+-]\d+|['’]\d\d)"
    r"(?![\w'’-])|[+:]\d)"
)
_FOR_DAYS = re.compile(rf"(?i) for (?:the next )?{NUMBER} (?:day|week|month)s?\b")
_CLOCK_OR_SPAN = re.compile(r"(?i),? (?:0\d|[5-9]|1\d|2[0-3]) ?h\b")
"""Much of Europe writes 19:00 as 19h."""
_IDIOM = re.compile(r"(?i) (?:last minute|late (?:night|fee|payment)|early bird|year end) [a-z]")
_NUMBER_AFTER = re.compile(
    r",? (?:(?P<count>\d{1,3})(?= [^\W\d])|\d[\d:./]*(?:st|nd|rd|th)?(?![\w%€$£:./-]))(?<!1:1)"
)
_REPEATS = re.compile(
    rf"(?i)\b(?:(?:every|each) (?:\w+ ){{0,3}}?(?:{_UNITS}|{WEEKDAY}|{ANY_MONTH}|morning|evening|time|often)"
    rf"|(?:twice|times) (?:an?|per) {_UNITS}|(?:bi|semi)-?(?:monthly|annually)|recurring|repeating"
    r"|regularly)\b|^every\b"
)
_LIMITS = re.compile(
    r"(?i)\b(?:except|excluding|unless|skip(?:ping)?|until|till|starting|apart from|(?:but )?not (?:on|in"
    r"|during)"
    rf"|(?:during|in|over) (?:the )?(?:\w+ hours|day|term|summer|winter|spring|autumn|lent|{ANY_MONTH})"
    r"|while)\b"
)
_VAGUE_TIMES = re.compile(
    r"(?i)\b(?:(?:after|before|at|during|around) (?:breakfast|lunch|dinner|supper|bed|bedtime|dawn|dusk"
    r"|sunset"
    r"|sunrise|teatime|dinnertime)|(?:after|before) (?:work|school|class|the \w+|\d\S*)|(?:when|once"
    r"|before|after) (?:i|we)"
    r"|later|at (?:2[5-9]|[3-9]\d)[:.]\d\d|at \d\d?[:.][6-9]\d)(?!\w)"
)
_VAGUE_DAYS = re.compile(
    rf"(?i)\b(?:(?:in|after|within) (?:\w+ ){{1,3}}{_UNITS}|(?:next|last) (?:{_UNITS}|{WEEKDAY}"
    rf"|{ANY_MONTH}|summer|spring)"
    r"|(?:on|at) (?:christmas|xmas|easter|thanksgiving|payday|my birthday|\d\S*[/.-]\d+)"
    rf"|{_UNITS} (?:before|after)|tom$)\b"
)
_UNREAD_DAYS = re.compile(
    r"(?i)(?<![\w./-])(?:\d\d?([.-])\d\d?\1(?:20)?[2-9]\d|20\d\d([./])\d\d?\2\d\d?"
    rf"|{_DOTTED_DAY}\.|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|(?:über|over|i)?morgen"
    r"|(?:maan|dins|woens|donder|vrij|zater|zon|m[åa]n|tir?s|ons|tors|fre|l[öø]r|s[öø]n)dag|imorgon"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|demain|(?:lune|marte|mercole|giove|vener)dì|sabato"
    r"|domenica|(?:dopo)?domani|lunes|martes|miércoles|jueves|viernes|sábado|domingo|mañana|\w+-feira|amanhã"
    r"|poniedziałek|wtorek|środ[aę]|czwartek|piątek|sobot[aęu]|niedziel[aę]|jutro|pojutrze"
    r"|pondělí|úterý|střed[au]|čtvrtek|pátek|neděl[ei]|zítra|pozítří"
    r"|понедельник|вторник|сред[ау]|четверг|пятниц[ау]|суббот[ау]|воскресенье|(?:после)?завтра)(?![\w/-]|\.\d)"
)
"""Dates in other forms, and days in other languages, which would otherwise be taken for today."""
_NAMED_TIME = re.compile(r"(?<=\S )[A-Z]\w+ time\b")
_DAY_NAMES = (*WEEKDAYS, "tomorrow", "tonight", "weekdays", *(name for name in MONTHS if len(name) > 6))
_EVENING = re.compile(
    r"(?i)\b(?:(afternoon|evening|night)|dinner|supper|bed|bedtime|party|drinks|pub)\b(?!['’])"
)
_ERRAND = re.compile(r"(?i)(?:buy|order|book|reserve|plan|cancel|pay|make (?:the|a)|get|pick up|defrost)\b")


def beside(before: str, read: str, after: str, phrase: Phrase) -> str | None:
    """The time-like words, if any, that touch the words that were read."""
    if found := _BEFORE.search(before) or (not _IDIOM.match(after) and _AFTER.match(after)):
        return found[0]
    is_bare_span = "span" in phrase and not re.match(r"(?i)in |after ", read)
    if is_bare_span and (found := re.match(r"(?i) (?:before|after|prior|ahead|past|into)\b", after)):
        return found[0]
    if is_bare_span and re.fullmatch(r"(?i)(?:1[3-9]|2[0-3]) ?h", read):
        return read
    if not has_time_of_day(phrase) and (found := _CLOCK_OR_SPAN.match(after)):
        return found[0]
    if "time" in phrase and "end" not in phrase and (found := _FOR_DAYS.match(after)):
        return found[0]
    if found := _NUMBER_AFTER.match(after):
        # "2 pills" counts something, unless the time could go on with that number.
        is_closed = has_time_of_day(phrase) and re.search(r"(?i)[a-z](?<!h)(?<!hr|rs|ur)$|[:.]\d\d$", read)
        if not found["count"] or not (is_closed or len(found["count"]) != 2):
            return found[0]
    if "near" in phrase.get("day", {}) or "span" in phrase or "month" in phrase.get("day", {}):
        return None
    names = rf"{ANY_MONTH}|{'|'.join(WEEKDAYS)}" if "weekday" not in phrase else ANY_MONTH
    found = re.match(rf"(?i),? (of |in )?(?:{names})(?![\w'’.])", after)
    if found and (found[1] or "weekday" not in phrase or "time" not in phrase):
        return found[0]
    if phrase.keys().isdisjoint(KINDS_OF_DAY - {"day"}) and not is_routine(phrase):
        found = re.search(
            rf"(?i)(?<!\S)(?:{names if read[0].isdecimal() else WEEKDAY}|(?:[12]?\d|3[01])(?:st|nd|rd|th)?"
            rf"|\d+/\d+|{_DOTTED_DAY}\.?),? $",
            before,
        )
        if (
            found
            and not LABELLED.search(before[: found.start()])
            and not re.search(r"(?i)\b(?:call|text|email|ring|meet|with) $", before[: found.start()])
        ):
            return found[0]
    return None


def anywhere(text: str, phrase: Phrase) -> str | None:
    """Words in the text that say what the time leaves open."""
    has_day = not phrase.keys().isdisjoint({*KINDS_OF_DAY, "repeat", "interval"})
    patterns = [_LIMITS] * is_routine(phrase) + [_REPEATS] + [_VAGUE_DAYS, _UNREAD_DAYS] * (not has_day)
    patterns += [_VAGUE_TIMES] * (not has_time_of_day(phrase) and not part_of_day(phrase))
    patterns += [_NAMED_TIME] * ("time" in phrase and "zone" not in phrase)
    if found := next(filter(None, (pattern.search(text) for pattern in patterns)), None):
        return found[0]
    words = (
        []
        if "weekday" in phrase or "near" in phrase.get("day", {})
        else re.findall(r"[a-z]{6,}", text.lower())
    )
    misspelt = (
        word
        for word in words
        if word.rstrip("s") not in (*_DAY_NAMES, "weekday")
        and get_close_matches(word, [name for name in _DAY_NAMES if name[0] == word[0]], 1, 0.8)
    )
    return next(misspelt, None)


def with_hint(phrase: Phrase, text: str) -> Phrase:
    """ "Dinner at 8" and "evening walk tomorrow" are not simply set for the morning."""
    found = _EVENING.search(text)
    if not found or _ERRAND.match(text) or part_of_day(phrase) or not (found[1] or "time" in phrase):
        return phrase
    return phrase | {"hint": {"part": (found[1] or "evening").lower()}}
