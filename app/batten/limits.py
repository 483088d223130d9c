"""The sizes past which Batten refuses a request. docs/api.md lists them for users."""

from batten.errors import LimitError

ROWS = 50_000_000
COLUMNS = 100_000
SHEET_CELLS = 30_000_000
JSON_BYTES = 64 * 2**20
PAGE_CELLS = 2_000_000
NEW_ROWS = 1_000_000
KNOTS = 500
DEGREE = 20
MODEL_COLUMNS = 1_000
TERMS = 200
LEVELS = 1_000
RANDOM_LEVELS = 50_000
RANDOM_CELLS = 20_000_000
LAMBDAS = 1_000
FOLDS = 1_000
CONDITIONS = 100
LISTED_VALUES = 10_000
RESAMPLES = 1_000
CANDIDATES = 20
DENSE_COLUMNS = 2_000
LARS_RANK = 1_000
SEARCH_COLUMNS = 200
SEARCH_SECONDS = 600
GROUPS = 20_000
DESIGN_CELLS = 500_000_000
DESIGN_RANK = 5_000
RESULT_CELLS = 20_000_000
ADAPTIVE_ROWS = 2_000_000
ADAPTIVE_COLUMNS = 5_000
ADAPTIVE_CELLS = 50_000_000
MARS_DEGREE = 5
MARS_STEPS = 500_000_000_000
LEAVES = 2_000
DEPTH = 30
TREES = 10_000
BOOSTED_DEPTH = 8
TREE_STEPS = 3_000_000_000
EXPORTED_KNOTS = 2_000_000
MODEL_NUMBERS = 20_000_000
CLASSES = 50
CENTILES = 25
CENTILE_ROWS = 30_000
JOBS = 1_000
# Squares of numbers within this factor of 1 neither overflow nor underflow when summed.
MAGNITUDE = 1e100


def require(count: int, limit: int, what: str, way_out: str) -> None:
    if count > limit:
        raise LimitError(f"{count:,} {what} is past the limit of {limit:,}. {way_out}")
