import pandas as pd

from ranflow.pipeline.frames import csv_bytes


def test_text_stays_text_in_a_spreadsheet():
    frame = pd.DataFrame({"=h": ["=1+1", "@x", "-2+3", "-2.5", "a=b"], "n": -1.5})
    cells = [line.split(",")[0] for line in csv_bytes(frame).decode().split()]
    assert cells == ["'=h", "'=1+1", "'@x", "'-2+3", "-2.5", "a=b"]
    assert b"'-1.5" not in csv_bytes(frame)
