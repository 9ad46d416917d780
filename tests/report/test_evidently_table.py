import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd

from ranflow.report.evidently_table import evidently_page


def test_the_table_holds_each_columns_shares_in_common_bins():
    reference = pd.DataFrame({"a": np.arange(100.0), "b": 5.0})
    current = pd.DataFrame({"a": [199, 199, 0, 0, np.nan, np.inf], "b": 5.0})
    page = evidently_page(reference, current, {"b": 0.0, "a": 2.0})
    (table,) = json.loads(re.search(r"var drift_table = (.*);", page)[1])["widgets"]
    a, b = table["params"]["data"]
    assert (a["column"], a["drift"], b["drift"]) == ("a", "Detected", "Not Detected")
    assert a["reference"]["y"] == [10] * 10 + [0] * 10
    assert a["current"]["y"] == [50, *[0] * 18, 50]
    assert max(b["current"]["y"]) == 100
    assert page == evidently_page(reference, current, {"b": 0.0, "a": 2.0})


def test_drawing_imports_little_of_evidently_and_leaves_the_rest_usable():
    code = """
import sys, pandas
from ranflow.report.evidently_table import evidently_page
rows = pandas.DataFrame({"a": [1.0, 2.0]})
evidently_page(rows, rows, {"a": 0})
assert not {"sklearn", "nltk", "litestar", "scipy.stats"} & set(sys.modules)
from evidently import Report
"""
    subprocess.run([sys.executable, "-c", code], check=True)
