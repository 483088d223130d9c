"""What a column's name, or a status's labels, say of its part in a study of the time to an event."""

import re
from collections.abc import Sequence

_UNIT = "days|weeks|wks|months|mos|years|yrs|hours|minutes|cycles"
_SPAN = re.compile(
    r"\b(surv(ival|t|time)?|stime|futime|fu|follow ?up|fup|lenfol|tte|t?stop|exit|tenure|spell|lifetime"
    rf"|(os|[drpe]fs|dss)(time)?|(time|{_UNIT}) (to|until|till))\b"
)
_TIME = re.compile(
    rf"\b({_UNIT}|[a-z]{{0,6}}times?|time[a-z]{{1,5}}|dur|durat(ion)?|t|los|end|length of stay|zeit|temps|tiempo)\b"
)
_CALENDAR = re.compile(r"day|week|month")
_NO_SPAN = re.compile(
    r"\b(age|old|educ\w*|school\w*|exper\w*|birth|married|smok\w*|per|since|(full|part|over|pro) ?time|rate|prob\w*)\b"
)
_START = re.compile(r"(.* )?(t?start|(age)?entry|enter|begin|t 0|time 0)( .*)?|(t|time) 1")
_OUTCOME = re.compile(
    r"\b(events?|cens\w*|dead|deaths?|died?|deceased|mort(ality)?|alive|survived|fail(ed|ure)?|relaps\w*|recur\w*"
    r"|progress(ed|ion)|churn(ed)?|attrition|(re)?arrest(ed)?|delta)\b"
)
_STATUS = re.compile(
    r"((vital|surv\w*|os|[drpe]fs|dss|patient|final|last|fu|follow up|(?!mar)[a-z]{1,3}) ?)?stat(us)?( \d)?"
)
_PERHAPS = re.compile(r"(.* )?(outcome|observed|indicator|state|cause|os|[drpe]fs|dss)|[de]( \d)?|rel|surv(ival)?")
_ORDINARY = re.compile(r"\b(sex|gender|male|female|group|arm|treat\w*|trt|rx|drug|race|marital|smok\w*)\b")
_LAST_DATE = re.compile(r"\b(last|seen|contact|follow ?up|fu|end|exit|stop|censor\w*|death|event|outcome|status)\b")
_FIRST_DATE = re.compile(r"\b(diag\w*|dx|random\w*|enrol\w*|entry|start|baseline|index|surgery|operation|admi\w*)\b")
_BIRTH = re.compile(r"birth|\b(dob|born)\b")
CENSORED = re.compile(r"cens|alive|living|surviv|lost|ongoing|active|working|\bno\b|^non|free", re.I)
ENDED = re.compile(r"dead|death|died|deceased|fail|relaps|recur|progress|event|churn", re.I)


def words(name: str) -> str:
    """'OS_Months' is 'os months', and 'timeToEvent2' is 'time to event 2'."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:100]).lower()))


def names_start(name: str) -> bool:
    return bool(_START.fullmatch(words(name)))


def dates_hint(last: str, first: str) -> int | None:
    """From 2 up if follow-up may well run from the first date to the last. None from birth."""
    if _BIRTH.search(words(first)):
        return None
    return 2 * bool(_LAST_DATE.search(words(last))) + bool(_FIRST_DATE.search(words(first)))


def time_hint(name: str) -> int:
    """3 for a time of follow-up, 2 for some length of time, and 1 for what may be a date's part."""
    own = words(name)
    if _NO_SPAN.search(own) and not re.search(r"exit|stop|since (diag|surg|rand|entry)", own):
        return 0
    return 3 if _SPAN.search(own) else 2 if _TIME.search(own) else int(bool(_CALENDAR.fullmatch(own)))


def status_hint(name: str, labels: Sequence[str] = ()) -> int:
    """3 for how follow-up ended, 1 for what may be that, and below 0 for what is surely something else."""
    own, told = words(name), any(CENSORED.search(one) for one in labels) and any(ENDED.search(one) for one in labels)
    flags = all(len(one) == 1 or one.lower() in ("yes", "no", "true", "false") for one in labels)
    if told or (_OUTCOME.search(own) and (flags or any(CENSORED.search(one) or ENDED.search(one) for one in labels))):
        return 3
    if _STATUS.fullmatch(own):
        return 3 if flags or any(ENDED.search(one) or "cens" in one.lower() for one in labels) else 0
    return -3 if _ORDINARY.search(own) or not flags else int(bool(_PERHAPS.fullmatch(own)))


def share_a_stem(time: str, status: str) -> bool:
    """As 'os_months' and 'os_status' do, or 'rtime' and 'recur'."""
    first, second = words(time), words(status)
    letter = re.fullmatch(r"([a-z]{1,3}) ?time", first)
    shared = set(first.split()) & set(second.split()) - {"of", "to", "in", "at"}
    return bool(shared or (letter and second.startswith(letter[1])) or (len(second) > 2 and first.endswith(second)))
