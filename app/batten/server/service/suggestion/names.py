"""What columns' names hint at. Each pattern is for a name's `words`."""

import re
from functools import lru_cache

from batten.design.frame.follow_up_names import words

_words = lru_cache(4096)(words)


class NameHint:
    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def __call__(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(_words(name)))


bookkeeping = NameHint(r"folds?|w|weights|train|(sample|sampling|survey) weights?")
row_number = NameHint(r"index|rows?( (names?|no|num|number))?|rownames?|unnamed.*|obs(ervation)?|seq(no)?|record|no|nr")
code = NameHint(r"(.* )?(id|ids|uuid|key|code|zip|serial)( \d+)?|id .*|(pat|pt|p|subj|usubj|case|fam)?id(num|no|code)?")
# These count only for many whole numbers. "acid" and "lipid" are no codes.
serial = NameHint(r".* (no|nr|num|number)|.*[^ ]{3}(?<![aeiu])(?<!ac|ip|am|um|al)id( \d+)?")
subject = NameHint(
    r"(subj(ect)?|patient|participant|person|individual|animal|respondent|cluster)( ?(no|nr|num|number))?|ptnum|patno"
)

month = NameHint(r"month|mon|mo|monat|mois|mes")
time = NameHint(
    r"t|((.* )?(time|year|yr|quarter|month|week|day|hour|minute|second|date|period|visit|occasion|wave)s?)( .*)?"
)
axis = NameHint(r"x|(age|dose|wavelength)( .*)?")
frequency = NameHint(r"freq|frequency|counts?|n")
setting = NameHint(
    r"(.* )?(group|grp|treat(ment|ed)?|trt|arm|site|batch|block|region|country|station|season|sex|gender|male|female"
    r"|race|ethnicity|type|lat(itude)?|long?(itude)?)( .*)?"
)

response = NameHint(r"y|(.* )?(target|response|resp|outcome|result)|label|diagnosis")
outcome = NameHint(
    r"(.* )?(class|salary|l?wages?|earnings|price|sales|revenue|cost|yield|counts?|freq|frequency|score|rate|value"
    r"|cases|claims|incidents|deaths?|died|dead|survived|success|default|churn|disease)"
)

trials = NameHint(r"n|m|(.* )?(total|tot|trials|size|tested|tried|tries|attempts|exposed|examined|at risk|sown)( .*)?")
successes = NameHint(
    r"(n ?|.* )?(success(es)?|cases|dead|deaths|died|killed|yes|made|wins|won|positives?|events|incidence)"
)
failures = NameHint(r"(n ?|.* )?(fail(ures|ed|s)?|controls|alive|survived|no|missed|losses|lost|negatives?)")
exposure = NameHint(r"exposure|holders|policies|population|pop|(person|p) ?(years|yrs|time|days)|pyr")
