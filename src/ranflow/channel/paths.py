"""Where the track's stages write, from the workspace's root. `dvc.yaml` lists the same paths."""

from pathlib import Path

VALIDATED = Path("data/validated/channel")
VALIDATED_INDEX = VALIDATED / "index.json"
LINK_STATISTICS = VALIDATED / "statistics"
PROFILES = VALIDATED / "profiles"

FEATURES = Path("data/features/channel")
FEATURES_INDEX = FEATURES / "index.json"
TRAINING = FEATURES / "training"
TRAINING_INDEX = TRAINING / "index.json"

SEARCHES = Path("models/channel/search")
MODELS = Path("models/channel/train")
PREDICTED = Path("data/predicted/channel")
PREDICTED_INDEX = PREDICTED / "index.json"
BACKTESTS_BY_LINK = PREDICTED / "backtests"

REPORTS = Path("reports/channel")
VALIDATION_METRICS = REPORTS / "validation.json"
SET_ASIDE = REPORTS / "set_aside.csv"
EXPECTATIONS = REPORTS / "expectations.csv"
STATISTICS = REPORTS / "statistics"
FORECASTS = REPORTS / "forecasts.csv"
BACKTESTS = REPORTS / "backtests.csv"
COMPARISON = REPORTS / "comparison.csv"
METRICS = REPORTS / "metrics.json"
PLOTS = REPORTS / "plots"
PAGES = REPORTS / "pages"
DRIFT = REPORTS / "drift"


def of_link(folder: Path, link: str, suffix: str = ".parquet") -> Path:
    return folder / f"{link}{suffix}"
