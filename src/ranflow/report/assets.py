"""The scripts and styles that pages share. Standard library only: every run writes them."""

from importlib.metadata import distribution
from pathlib import Path

REPORTS = Path("reports")
ASSETS = REPORTS / "assets"
OURS = Path(__file__).with_name("static")
LIBRARIES = {
    "plotly.min.js": ("plotly", "plotly/package_data/plotly.min.js"),
    "evidently.js": ("evidently", "evidently/nbextension/static/index.js"),
}


def asset(name: str) -> bytes:
    if name not in LIBRARIES:
        return (OURS / name).read_bytes()
    package, file = LIBRARIES[name]
    return Path(str(distribution(package).locate_file(file))).read_bytes()


def assets() -> dict[Path, bytes]:
    """By their place in a workspace, which stores them once for all of its pages."""
    return {ASSETS / name: asset(name) for name in [*LIBRARIES, *(p.name for p in OURS.iterdir())]}
