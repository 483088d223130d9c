"""The order of labels that are grades, where their own words or numbers tell it."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"(?:(?<![\w)])-)?\d+(?:,\d{3})*(?:\.\d+)?")
_BELOW = re.compile(r"\W*(<|≤|under\b|below\b|less\b|fewer\b|up to\b)")
_ABOVE = re.compile(r"\W*(>|≥|over\b|above\b|more\b)|.*(\+|or more)\W*$")
_BEFORE_NUMBER = re.compile(r"\W|under|below|less|fewer|up to|over|above|more|than")
# Each runs upwards, and words between two bars are of one rank.
_SCALES = [
    "none,no,absent,nil,normal|minimal,trace|very low,lowest|low,mild,slight,light,minor,weak,lower,lo|some,occasional"
    "|lower middle,low middle|medium,moderate,middle,mid,med,intermediate,average|upper middle"
    "|high,severe,marked,heavy,major,strong,upper,serious,hi|very high,very severe,highest,critical,extreme|fatal",
    "terrible,awful|very poor,very bad|poor,bad|fair|average,ok,neutral|good|very good|great|excellent|outstanding",
    "strongly disagree|disagree|somewhat disagree,slightly disagree|neutral,undecided,neither"
    ",neither agree nor disagree|somewhat agree,slightly agree|agree|strongly agree",
    "very dissatisfied,very unsatisfied|dissatisfied,unsatisfied|somewhat dissatisfied|neutral|somewhat satisfied"
    "|satisfied|very satisfied",
    "very unlikely|unlikely|somewhat unlikely|neutral|somewhat likely|likely|very likely",
    "never|rarely,seldom|occasionally|sometimes|often,frequently|usually,very often|always",
    "never|yearly|monthly|weekly|daily",
    "xs,tiny|s,small,short|m,medium|l,large,big,long,tall|xl,extra large,huge|xxl",
    "much worse|worse|same,unchanged,no change|better,improved|much better,much improved",
    "negative|neutral|positive",
    "first|second|third|fourth|fifth",
    "0|i|ii|iii|iv|v|vi|vii|viii|ix|x",
]
_RANKS = [{word: rank for rank, words in enumerate(one.split("|")) for word in words.split(",")} for one in _SCALES]


def graded(labels: Sequence[str]) -> list[str] | None:
    """Lowest first: by the first number in each, or on a common scale such as mild, moderate and severe."""
    plain = [" ".join(label.casefold().replace("_", " ").split()) for label in labels]
    words = [re.split(r"[ -]", text) for text in plain]
    # "Stage II" and "high risk" are graded by what is left without the words that all share.
    shared = set.intersection(*map(set, words)) if words else set()
    own = [" ".join(word for word in one if word not in shared) for one in words]
    # "1. None" and "Stage 2" tell an order, and "Oct 18" beside "Nov 9" does not.
    starts = {_BEFORE_NUMBER.sub("", _NUMBER.split(text)[0]) for text in plain}
    tried = [list(map(_by_number, plain))] if len(starts) == 1 else []
    tried += [
        [ranks.get(text) for text in texts] for texts in ([" ".join(one) for one in words], own) for ranks in _RANKS
    ]
    for keys in tried:
        if None not in keys and len(set(keys)) == len(keys):
            return [label for _, label in sorted(zip(keys, labels, strict=True))]
    return None


def _by_number(text: str) -> object:
    if (found := _NUMBER.search(text)) is None:
        return None
    return float(found[0].replace(",", "")), -1 if _BELOW.match(text) else 1 if _ABOVE.match(text) else 0
