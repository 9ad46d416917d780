import pytest

from tests.report.browser import CHROMIUM, Tab, chromium


@pytest.fixture(scope="module")
def one_tab():
    """Opening another takes longer than most tests."""
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH: install it, as with `apt install chromium`")
    with chromium() as browser:
        yield Tab(browser)


@pytest.fixture
def tab(one_tab):
    """Fails the test on any console error, dialog or request to a network."""
    yield one_tab
    one_tab.page.goto("about:blank")
    faults, one_tab.faults = one_tab.faults, []
    assert faults == []
