"""The pieces that a time is made of in English: "at 9", "every other week" or "until"."""

from services.core.day_words import (
    COMING_DAYS,
    MONTH,
    NUMBER,
    ON,
    PART,
    SPAN,
    TOMORROW,
    WEEKDAY,
    YEAR,
    Forms,
    Needs,
)
from services.reminders.times_of_day import (
    AND,
    BARE_CLOCK,
    CLOCK,
    CLOCK_AFTER_AT,
    DIGITAL_CLOCK,
    NAMED_CLOCK,
    OFFSET,
    SURE_CLOCK,
)

_FIRST_NINE = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_TEENS = (
    "tenth",
    "eleventh",
    "twelfth",
    *(f"{stem}teenth" for stem in ["thir", "four", "fif", "six", "seven", "eigh", "nine"]),
)
_ORDINALS = (*_FIRST_NINE, *_TEENS, "twentieth", *(f"twenty {each}" for each in _FIRST_NINE), "thirtieth")
ORDINALS = {word: place for place, word in enumerate((*_ORDINALS, "thirty first"), 1)}
HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "boxing day": (12, 26),
    "halloween": (10, 31),
}
HOLIDAYS |= {"new years eve": (12, 31), "new years day": (1, 1), "valentines day": (2, 14)}

_IN_WORDS = "|".join(ORDINALS).replace(" ", "[ -]")
ORDINAL = rf"(?:(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)|{_IN_WORDS})"
ANY_MONTH = MONTH.replace("?P<month>", "?:").removesuffix(r"\.?")
WORKING_DAY = r"(?:week ?day|work(?:ing)? ?day|business day)"
THROUGH = "(?: (?:to|through|thru) | ?[-–] ?)"

_ON = "(?:(?:on|by) )?"
_AT = r"(?:(?:(?:at|by) )?(?:around|about|approx\.?|roughly|exactly) |(?:at|by) |@ ?|~)"
_EVERY = "(?P<every>every|each|evry) (?:single )?"
_OTHER = "(?:(?P<count>other|second|2nd|alternate) )?"
_RANGE = rf"{WEEKDAY}s?{THROUGH}{WEEKDAY}s?"
_DAY_OR_RANGE = rf"(?:{_RANGE}|{WEEKDAY}s?)"
_MORE_DAYS = rf"(?:(?:,? (?:and|&|\+) (?:on |every )?|, ?| ?[/&+] ?| ){_DAY_OR_RANGE})"
_DAYS = rf"(?P<days>(?:{WORKING_DAY}s?|weeknights?|weekends?|{_DAY_OR_RANGE}){_MORE_DAYS}*)"
_DATES = rf"(?P<dates>{ORDINAL}(?:(?:,? (?:and|&) |, )(?:the )?(?:{ORDINAL}|last day))+)"
_PLACE = rf"(?:(?:second|2nd|next)[ -](?:to[ -])?last|penultimate|last|final|{ORDINAL})"
_NTH = rf"(?P<nth>{_PLACE}(?: (?:and|&) {_PLACE})?) (?P<days>{WEEKDAY}s?|{WORKING_DAY}|day)"
_EDGE = "(?:(?:at|by|on) )?(?:the )?(?P<edge>end|start|beginning)(?: of|-of-) ?"
_WHICH_MONTH = (
    rf"(?:{_EVERY}(?:(?P<period>month|quarter|year)|(?P<each_month>{ANY_MONTH}))"
    rf"|(?:(?P<the>the) |this |(?P<ahead>next) )?(?P<one>month|quarter|year)|{MONTH}{YEAR})"
)
_UNIT_OF_DAYS = "(?P<unit>day|week|wk|fortnight|month|quarter|year|yr)s?"
_EXACT_UNIT = "(?P<unit>sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|[mh])"
_PARTS = (
    "(?P<part>(?:morning|afternoon|evening|night)s?(?:(?:,| and| &) (?:every |in the |at )?(?:noon"
    "|afternoon|evening|night)s?)*)"
)
_NO_ADDRESS = (
    r"(?! (?-i:[A-Z])\w+ (?:st|street|road|rd|ave|avenue|lane)\b| (?:degrees|percent|euros?|dollars)\b)"
)
_UNTIL = "(?:until|till?|['’]til|up to)"

_ANY_DAYS = _DAYS.replace("?P<days>", "?:")
_OWN_CLOCK = rf"(?:at |(?={SURE_CLOCK}|{DIGITAL_CLOCK})){CLOCK}"
SLOT = rf"(?:(?:on |every |each )?{_ANY_DAYS} {_OWN_CLOCK}|{_OWN_CLOCK} (?:on |every |each )?{_ANY_DAYS})"
"""Weekdays with a time of their own."""

# Where two are as long, the earlier one wins. All but Needs.NOTHING can also be a part of the text.
TIMES: Forms = (
    ("start", Needs.NOTHING, r"(?:starting|beginning|commencing)(?: from)?|from|as of"),
    ("start", Needs.NOTHING, r"(?:starting|from) (?P<words>now)(?: on)?"),
    ("start", Needs.NOTHING, rf"(?:starting|from)(?: in)? (?P<words>{ANY_MONTH})(?! (?:the )?\d)"),
    ("end", Needs.NOTHING, rf"{_UNTIL}(?: and including)?|(?P<whole>through|thru|ending)|to"),
    (
        "end",
        Needs.NOTHING,
        rf"(?:{_UNTIL}|(?P<whole>through)) (?P<words>{ANY_MONTH}(?: 20\d\d)?)(?! (?:the )?\d)",
    ),
    ("end", Needs.NOTHING, rf"{_UNTIL} (?P<clock>{CLOCK})(?! (?:of )?{ANY_MONTH}\b)"),
    (
        "end",
        Needs.NOTHING,
        rf"for (?:the next )?(?P<span>{NUMBER} ?(?:h|hr|hour|day|week|fortnight|month|year)s?)",
    ),
    (
        "end",
        Needs.NOTHING,
        r"for the (?:next (?P<one>hour|week|fortnight|month|year)|rest of (?:the|this) (?P<rest>day|week"
        r"|month|year))",
    ),
    ("end", Needs.A_NEIGHBOUR, rf"(?:for )?(?P<times>{NUMBER}) times(?: in total)?"),
    *((kind, needs, form.replace(ON, _ON)) for kind, needs, form in COMING_DAYS),
    ("span", Needs.NOTHING, rf"in (?:like |around |exactly |approx |another |~)(?P<span>{SPAN})"),
    ("span", Needs.NOTHING, r"in (?P<span>\d\d? ?h(?:ours?|rs?)?) ?(?P<minutes>[0-5]\d)(?= to |$)"),
    ("span", Needs.NOTHING, r"in (?P<span>\d\d?h)(?P<minutes>[0-5]\d)"),
    ("span", Needs.NOTHING, rf"in (?P<span>{SPAN}) or so"),
    ("span", Needs.NOTHING, r"(?:at )?(?:the )?(?:same|this) time next (?P<next>week|month|year)"),
    ("span", Needs.NOTHING, r"next (?P<next>week|month|year),? (?:at )?(?:the )?(?:same|this) time"),
    ("span", Needs.NOTHING, rf"(?:in|after) (?P<working>{NUMBER}) {WORKING_DAY}s?(?:['’]? time)?"),
    ("span", Needs.NOTHING, rf"(?:in )?(?P<working>{NUMBER}) {WORKING_DAY}s? from (?:now|today)"),
    ("span", Needs.NOTHING, rf"{_ON}(?:the )?(?P<working>next) {WORKING_DAY}"),
    ("span", Needs.AN_EDGE, rf"after (?P<span>{SPAN})"),
    ("span", Needs.NOTHING, r"(?P<span>a (?:week|fortnight)) today"),
    ("span", Needs.A_NEIGHBOUR, rf"\+?(?=[^dw]*?(?:min|h|\dm))(?P<span>{SPAN})"),
    (
        "shift",
        Needs.NOTHING,
        rf"(?:in )?(?P<span>{NUMBER} (?:day|week|fortnight|month)s?) (?:from|after|(?P<back>before))",
    ),
    (
        "shift",
        Needs.NOTHING,
        rf"(?P<span>(?:a|one|two|2) (?:week|fortnight)s?)(?= on {WEEKDAY}\b| {TOMORROW}\b)",
    ),
    ("shift", Needs.NOTHING, r"(?:on )?the day (?:after|(?P<back>before))"),
    ("shift", Needs.A_NEIGHBOUR, r"(?P<trailing>week|fortnight)(?! \d\d?(?![\d:.]| ?[ap]m))"),
    ("rule", Needs.NOTHING, rf"(?P<slots>{SLOT}(?:{AND}{SLOT}){{1,6}})"),
    ("day", Needs.NOTHING, r"later (?:on )?(?P<near>today|tonight)"),
    ("day", Needs.NOTHING, rf"(?:later )?(?P<near>this) (?:{PART}|(?P<short>eve|arvo|pm))"),
    ("day", Needs.NOTHING, rf"{_ON}(?:the )?(?P<day>{_IN_WORDS}) of {MONTH}{YEAR}"),
    ("day", Needs.NOTHING, rf"{_ON}{MONTH} (?:the )?(?P<day>{_IN_WORDS})(?! thing){YEAR}"),
    ("day", Needs.AN_EDGE, rf"(?:on|by) the (?P<day>{_IN_WORDS})"),
    ("day", Needs.AN_EDGE, rf"{_ON}(?:the )?{_DATES}"),
    ("day", Needs.AN_EDGE, r"on (?:day|the) (?P<day>\d\d?)"),
    ("day", Needs.A_NEIGHBOUR, r"(?P<either>\d\d?/\d\d?)"),
    ("day", Needs.AN_EDGE, rf"{_ON}(?P<holiday>{'|'.join(HOLIDAYS).replace('s ', "['’]?s ")})"),
    (
        "day",
        Needs.NOTHING,
        rf"{_ON}(?:the )?(?:{_DATES}|(?P<day>{ORDINAL})) (?:day )?of (?P<every>every|each|the) month",
    ),
    ("day", Needs.NOTHING, rf"{_EVERY}(?:{_DATES}|(?P<day>{ORDINAL}))(?: of the month)?"),
    ("day", Needs.NOTHING, rf"{_EVERY}(?P<day>{ORDINAL}|\d\d?)(?: of)? {MONTH}"),
    ("day", Needs.NOTHING, rf"{_EVERY}{MONTH} (?:the )?(?P<day>{ORDINAL}|\d\d?)"),
    ("week", Needs.NOTHING, r"(?:for )?(?:all )?(?P<this>this) (?P<period>week|month)"),
    ("week", Needs.NOTHING, r"(?:over the|this coming) (?P<period>weekend)"),
    ("week", Needs.AN_EDGE, rf"(?:in|during|throughout) {MONTH}{YEAR}(?! \d\d?\b)"),
    ("weekday", Needs.NOTHING, rf"(?:on )?(?:the )?coming (?P<days>{WEEKDAY})"),
    ("weekday", Needs.NOTHING, rf"(?P<which>nxt) (?P<days>{WEEKDAY})"),
    (
        "weekday",
        Needs.NOTHING,
        r"(?:(?:at|by) )?(?:(?:the )?end of (?:the |this |(?P<ahead>next) )?week|eow)",
    ),
    ("weekday", Needs.NOTHING, rf"(?:on )?{_EVERY}{_OTHER}{_DAYS}"),
    ("weekday", Needs.NOTHING, rf"(?:on )?(?P<every>(?P<count>alternat(?:e|ing))) {_DAYS}"),
    ("weekday", Needs.NOTHING, rf"(?:on |from |(?P<which>this) )?(?P<days>{_RANGE}{_MORE_DAYS}*)"),
    ("weekday", Needs.NOTHING, rf"(?:on |(?P<which>this) )?(?P<days>{_DAY_OR_RANGE}{_MORE_DAYS}+)"),
    (
        "weekday",
        Needs.NOTHING,
        rf"(?:on|at|during) (?:the )?(?=\w+ ?days|week(?:end|night)s){_DAYS}(?: only)?",
    ),
    (
        "weekday",
        Needs.AN_EDGE,
        rf"(?=\w+ ?days|week(?:end|night)s|weekday (?:morning|afternoon|evening|night)s){_DAYS}(?: only)?",
    ),
    ("weekday", Needs.NOTHING, r"(?:every |on )?(?P<every>mwf|m-f|m/w/f)"),
    ("nth", Needs.NOTHING, rf"{_ON}(?:the )?{_NTH} (?:of|in) {_WHICH_MONTH}"),
    (
        "nth",
        Needs.NOTHING,
        rf"(?:on )?{_EVERY}{_NTH} (?:of|in) (?:(?:the|each|every) (?P<period>month|quarter|year)"
        rf"|(?P<each_month>{ANY_MONTH}))",
    ),
    ("nth", Needs.NOTHING, rf"{_EVERY}(?!\w+ day){_NTH}"),
    ("nth", Needs.AN_EDGE, rf"on the {_NTH}"),
    ("nth", Needs.NOTHING, rf"{_EDGE}{_WHICH_MONTH}"),
    ("nth", Needs.AN_EDGE, rf"(?:(?:at|by) |{_EVERY})?(?:month[ -](?P<edge>end)|eom)"),
    ("except", Needs.NOTHING, rf"(?:except|excluding|but not|but|apart from|not)(?: on| for| at)? {_DAYS}"),
    (
        "time",
        Needs.NOTHING,
        rf"(?:{_AT}|(?={SURE_CLOCK}|{DIGITAL_CLOCK}))(?P<clocks>(?:{CLOCK}{AND}){{1,9}}{SURE_CLOCK})",
    ),
    ("time", Needs.NOTHING, rf"{_AT}(?P<clocks>(?:{CLOCK}{AND}){{0,9}}{CLOCK},? (?:and|&) (?:at )?{CLOCK})"),
    (
        "time",
        Needs.NOTHING,
        rf"{_AT}?(?P<clocks>(?:(?:{SURE_CLOCK}|{DIGITAL_CLOCK}){AND}){{1,9}}(?:{DIGITAL_CLOCK}"
        rf"|{NAMED_CLOCK}))",
    ),
    ("time", Needs.NOTHING, rf"{_AT}?(?P<clocks>{SURE_CLOCK})"),
    ("time", Needs.NOTHING, rf"{_AT}?(?P<clocks>{OFFSET}(?:{SURE_CLOCK}|{NAMED_CLOCK}|{DIGITAL_CLOCK}))"),
    ("time", Needs.NOTHING, rf"{_AT}(?P<clocks>{NAMED_CLOCK}|{DIGITAL_CLOCK})"),
    ("time", Needs.NOTHING, r"(?:at )?(?:the )?(?P<same>same|this) time"),
    ("time", Needs.AN_EDGE, rf"(?P<clocks>{NAMED_CLOCK}|{DIGITAL_CLOCK})"),
    ("time", Needs.AN_EDGE, rf"{_AT}(?P<clocks>{BARE_CLOCK}){_NO_ADDRESS}"),
    ("time", Needs.AN_EDGE, rf"{_AT}(?P<clocks>{CLOCK_AFTER_AT}){_NO_ADDRESS}"),
    ("time", Needs.A_NEIGHBOUR, rf"(?P<clocks>(?=\d){BARE_CLOCK}|(?=half){CLOCK_AFTER_AT})"),
    ("window", Needs.NOTHING, rf"between (?P<opens>{CLOCK})(?: and | & | ?[-–] ?)(?P<closes>{CLOCK})"),
    (
        "window",
        Needs.NOTHING,
        rf"(?:from )?(?P<opens>{CLOCK})(?: (?:to|{_UNTIL}|through) | ?[-–] ?)(?P<closes>{CLOCK})",
    ),
    ("part", Needs.NOTHING, rf"(?:in the|at) {_PARTS}"),
    ("part", Needs.NOTHING, rf"(?:on )?the {PART}(?= of )"),
    ("early", Needs.NOTHING, "first thing"),
    ("part", Needs.NOTHING, rf"{_EVERY}{_OTHER}{_PARTS}"),
    ("part", Needs.A_NEIGHBOUR, rf"{_PARTS}|(?P<short>(?-i:eve)|arvo|morn|nite|am|pm)"),
    (
        "zone",
        Needs.A_NEIGHBOUR,
        r"(?P<zone>(?:utc|gmt)(?:\+5:30| ?[+-]\d\d?)?|[ce]es?t|[bijk]st|[ecmp][sd]?t|a[ew][sd]t"
        r"|nz[sd]?t|sgt|hkt|msk)(?: time)?",
    ),
    (
        "zone",
        Needs.A_NEIGHBOUR,
        r"(?P<zone>eastern|pacific|central)(?: standard time| time|(?! (?-i:[A-Z])))",
    ),
    (
        "zone",
        Needs.A_NEIGHBOUR,
        r"(?:in )?(?P<zone>(?:africa|america|asia|atlantic|australia|europe|pacific)/[\w/-]+)(?: time)?",
    ),
    ("zone", Needs.A_NEIGHBOUR, r"(?:in )?(?:(?:my|local)|(?P<city>[^\W\d]+(?: [^\W\d]+)??)) time"),
    (
        "interval",
        Needs.NOTHING,
        rf"(?:once )?{_EVERY}(?:(?P<count>{NUMBER}|other)[ -]?)?{_EXACT_UNIT}(?P<sharp> on the hour)?",
    ),
    ("interval", Needs.NOTHING, rf"{_EVERY}(?P<span>{SPAN} and a half|\d+ ?h\w* (?:and )?\d+ ?m\w*)"),
    ("interval", Needs.AN_EDGE, r"(?:hourly|once an hour)(?P<sharp> on the hour)?"),
    (
        "repeat",
        Needs.NOTHING,
        rf"(?:once |repeat(?:ing)? )?{_EVERY}(?:(?P<count>{NUMBER}|other|{ORDINAL}) ?)?{_UNIT_OF_DAYS}",
    ),
    ("repeat", Needs.NOTHING, r"(?:on )?(?P<count>alternate) (?P<unit>day|week)s"),
    (
        "repeat",
        Needs.NOTHING,
        rf"(?P<times>once|twice|{NUMBER}(?: times| ?x)) (?:(?:a|per|each|every) {_UNIT_OF_DAYS}"
        r"|(?P<adverb>daily|weekly|monthly))",
    ),
    (
        "repeat",
        Needs.AN_EDGE,
        r"(?:repeat(?:ing)? )?(?P<adverb>daily|everyday|nightly|(?:bi-?)?weekly|fortnightly|monthly"
        r"|quarterly|yearly|annually)",
    ),
)
