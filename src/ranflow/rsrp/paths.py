"""Where the track's stages write, from the workspace's root. `dvc.yaml` lists the same paths."""

from pathlib import Path

UNTIMED = "untimed"
"""The period of the rows from files with no times."""

VALIDATED = Path("data/validated/rsrp")
VALIDATED_INDEX = VALIDATED / "index.json"
MEASUREMENTS = VALIDATED / "periods"

TRAINING = Path("data/features/rsrp")
TRAINING_INDEX = TRAINING / "index.json"
TRAINING_LINKS = TRAINING / "links"
TRAINING_CELLS = TRAINING / "cells.parquet"
TRAINING_MAP = TRAINING / "map"

SELECTION = Path("models/rsrp/reduce")
SEARCH = Path("models/rsrp/search")
MODEL = Path("models/rsrp/train")
PREDICTED = Path("data/predicted/rsrp")
PREDICTED_INDEX = PREDICTED / "index.json"
PREDICTIONS = PREDICTED / "periods"

REPORTS = Path("reports/rsrp")
VALIDATION_METRICS = REPORTS / "validation.json"
SET_ASIDE = REPORTS / "set_aside.csv"
EXPECTATIONS = REPORTS / "expectations.csv"
AUDIT = REPORTS / "audit.csv"
RANKING = REPORTS / "features.csv"
DENSITIES = REPORTS / "features.html"
COMPARISON = REPORTS / "comparison.csv"
CONFUSION = REPORTS / "confusion.csv"
ABLATION = REPORTS / "ablation.csv"
SPLIT_MAPS = REPORTS / "maps.html"
LATEST_MAPS = REPORTS / "latest.html"
METRICS = REPORTS / "metrics.json"
PLOTS = REPORTS / "plots"
DRIFT = REPORTS / "drift"


def links_file(region: int) -> Path:
    return TRAINING_LINKS / f"{region:03}.parquet"
