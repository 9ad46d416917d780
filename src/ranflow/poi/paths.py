"""Where the track's stages write, from the workspace's root. `dvc.yaml` lists the same paths."""

from pathlib import Path

VALIDATED = Path("data/validated/poi")
VALIDATED_INDEX = VALIDATED / "index.json"
COUNTER_SUMS = VALIDATED / "counters"
SAMPLE_COUNTS = VALIDATED / "samples"
OUTLINES = VALIDATED / "network/outlines.parquet"
LINKS = VALIDATED / "network/links.parquet"
CELLS = VALIDATED / "network/cells.parquet"

FEATURES = Path("data/features/poi")
FEATURES_INDEX = FEATURES / "index.json"
PERIOD_FEATURES = FEATURES / "periods"
PERIOD_MEMBERS = FEATURES / "members"
TRAINING_ROWS = FEATURES / "training/rows.parquet"
TRAINING_INDEX = FEATURES / "training/index.json"

REDUCER = Path("models/poi/reduce")
SEARCHES = Path("models/poi/search")
MODEL = Path("models/poi/train")
PREDICTED = Path("data/predicted/poi")
PREDICTED_INDEX = PREDICTED / "index.json"

REPORTS = Path("reports/poi")
VALIDATION_METRICS = REPORTS / "validation.json"
CAUSES = REPORTS / "causes.csv"
UNJOINED = REPORTS / "unjoined.csv"
GRADES = REPORTS / "grades.csv"
METRICS = REPORTS / "metrics.json"
PLOTS = REPORTS / "plots"
DRIFT = REPORTS / "drift"
