"""Where the track's stages write, from the workspace's root. `dvc.yaml` lists the same paths."""

from pathlib import Path

VALIDATED = Path("data/validated/coverage")
# The same while the track has any data, so that the surrogate is trained once, when data arrives.
PRESENT = VALIDATED / "present.json"
VALIDATED_INDEX = VALIDATED / "index.json"
PERIOD_SAMPLES = VALIDATED / "periods"
NETWORK_INDEX = VALIDATED / "network/index.json"
CELLS = VALIDATED / "network/cells.parquet"
TRAINING_SAMPLES = VALIDATED / "training/samples.parquet"
TRAINING_INDEX = VALIDATED / "training/index.json"
TILES = Path("data/features/coverage/tiles")

FIELD_MODEL = Path("models/coverage/field")
SURROGATE = Path("models/coverage/surrogate")
PREDICTED = Path("data/predicted/coverage")

REPORTS = Path("reports/coverage")
VALIDATION_METRICS = REPORTS / "validation.json"
DRIFT = REPORTS / "drift"
MAPS = REPORTS / "maps"
PLAN = REPORTS / "plan"
FIXES = REPORTS / "fixes"
METRICS = REPORTS / "metrics.json"
TRAINING_PLOT = REPORTS / "plots/training.csv"
SUMMARY, PAGE = "summary.json", "index.html"

# What the POI track leaves for this one.
POI_INDEX = Path("data/features/poi/index.json")
POI_PERIODS = Path("data/features/poi/periods")
POI_OUTLINES = Path("data/validated/poi/network/outlines.parquet")
