"""Chromium, and a tab that notes whatever a page opened from a disk must never do."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
SCREEN = {"width": 1366, "height": 768}
DRAWN = """() => [...document.querySelectorAll(".plot")].every((one) => one.querySelector("svg"))
    && !document.querySelector(".evidently:empty, #count:empty")
    && !document.querySelector("#map:not([hidden], [data-ready])")"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


class Tab:
    def __init__(self, browser):
        self.page, self.faults = browser.new_page(viewport=SCREEN), []
        self.page.on("console", lambda said: said.type == "error" and self.note(said.text))
        self.page.on("pageerror", lambda error: self.note(error.stack))
        self.page.on("dialog", lambda dialog: (self.note("a dialog opened"), dialog.dismiss()))
        self.page.on("request", self._check_request)

    def note(self, fault):
        self.faults.append(f"{self.page.url}: {fault}")

    def open(self, path, fragment=""):
        self.page.goto(path.resolve().as_uri() + fragment)
        self.page.wait_for_function(DRAWN)
        return self.page

    def links(self):
        """The files that the open page links to."""
        addresses = self.page.eval_on_selector_all("a[href]", "all => all.map(one => one.href)")
        parts = list(map(urlsplit, addresses))
        assert {one.scheme for one in parts} <= {"file"}
        return {Path(url2pathname(one.path)) for one in parts}

    def download(self, button):
        with self.page.expect_download() as started:
            button.click()
        return started.value

    def _check_request(self, request):
        if urlsplit(request.url).scheme not in {"file", "data", "blob"}:
            self.note(f"it asked for {request.url}")


def crawl(tab, reports):
    """Opens each page that the front page leads to. Returns the text of each, by its path."""
    texts, waiting = {}, {reports.resolve() / "index.html"}
    while waiting:
        path = waiting.pop()
        texts[path] = tab.open(path).inner_text("body")
        linked = tab.links()
        assert [one for one in linked if not one.is_file()] == [], f"dead links in {path}"
        assert all(one.is_relative_to(reports.resolve()) for one in linked)
        waiting |= {one for one in linked if one.suffix == ".html"} - texts.keys()
    return {path.relative_to(reports.resolve()).as_posix(): text for path, text in texts.items()}
