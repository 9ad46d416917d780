"""Versioned models and weekly decisions from a mobile network's raw exports."""

import os

__version__ = "0.1.0"

# DVC, Great Expectations, Evidently and Prefect all report usage by default, and some read
# their switch on import. A value that the user has set stands.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # Prefect's temporary server can take longer to start than its own default allows.
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
}.items():
    os.environ.setdefault(_name, _value)
