"""What the track calls its series and models."""

import re

SPREADS = ["rms_delay_spread_ns", *(f"{end}_spread_deg" for end in ("aod", "aoa", "zod", "zoa"))]
NEVER_NEGATIVE = re.compile(r".*spread_(?:[mun]?s|deg)|coherence_bandwidth_mhz")

MODEL_LABELS = {
    "auto": "Blend (the default)",
    "ga_lssvm": "GA LS-SVM",
    "grid_lssvm": "Grid-searched LS-SVM",
    "bp": "BP network",
    "ar": "Baseline: fixed autoregression",
    "smoothing": "Baseline: exponential smoothing",
    "last_value": "Baseline: last value",
}
