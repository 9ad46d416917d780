"""Renders the templates. All that they are given is escaped."""

import json
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ranflow.report.assets import ASSETS, REPORTS, asset

TEMPLATES = Path(__file__).with_name("templates")
INDEX = REPORTS / "index.html"
SITE = REPORTS / "site"
"""The report stage's own folder."""
MENU = SITE / "menu.js"


def render(template: Path, path: Path | None, **values: object) -> str:
    """`path` is where the page will lie, from the workspace's root.

    A page among a workspace's reports shares their scripts and menu. Any other carries its scripts.
    """
    place = path if path and path.is_relative_to(REPORTS) and ASSETS.is_dir() else None
    shared = {
        "place": place and address(place),
        "url": partial(_url, path or INDEX),
        "include": partial(_include, place),
        "index": INDEX,
        "menu": MENU,
    }
    return _environment(template.parent).get_template(template.name).render(shared | values)


def address(path: Path) -> str:
    """The URL of a file from the front page."""
    return quote(path.relative_to(REPORTS).as_posix())


def track_page(track: str, ending: str = "") -> Path:
    return SITE / f"{track}{ending}.html"


def call_script(function: str, value: object) -> bytes:
    """Data as a script, which is all that a page opened from a disk may load."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return f"ranflow.{function}({text});\n".encode()


def _url(page: Path, target: Path) -> str:
    return "../" * (len(page.parts) - len(INDEX.parts)) + address(target)


def _include(place: Path | None, name: str) -> Markup:
    style = name.endswith(".css")
    if place:
        tag = '<link rel="stylesheet" href="{}">' if style else '<script src="{}"></script>'
        return Markup(tag).format(_url(place, ASSETS / name))
    tag = "style" if style else "script"
    return Markup(f"<{tag}>{asset(name).decode()}</{tag}>")


@cache
def _environment(folder: Path) -> Environment:
    return Environment(
        loader=FileSystemLoader([folder, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
