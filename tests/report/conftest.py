import pytest

from tests.report.browser import CHROMIUM, Tab, chromium


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH: install it, as with `apt install chromium`")
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """Fails the test on any console error, dialog or request to a network."""
    opened = Tab(browser)
    yield opened
    opened.page.context.close()
    assert opened.faults == []
