import pytest

from ranflow import rsrp
from tests.rsrp.town import town


@pytest.fixture(scope="session")
def predictor():
    """The default model of the town."""
    with pytest.warns(rsrp.DataWarning, match="no map file"):
        return rsrp.fit(town())
