from io import StringIO

import pandas as pd
import pytest

from ranflow.cli import main
from ranflow.pipeline.files import read_json
from tests.rsrp.town import town


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    town(10).rename(columns={"rsrp": "Level"}).to_csv("town.csv", index=False)

    def command(line):
        with pytest.raises(SystemExit) as stopped:
            main(["rsrp", *line.split()])
        return stopped.value.code, *capsys.readouterr()

    return command


def test_predict_keeps_every_row_and_its_text(run, tmp_path):
    assert run("fit town.csv --column rsrp_dbm=Level --model uma_calibrated --out model")[0] == 0
    (tmp_path / "points.csv").write_text(
        "note,cell,x,y\n007,T05a,10300,20400\n=1+1,nowhere,1,1\n,T00b,10100,19950\n"
    )
    status, out, err = run("predict model points.csv --out made.csv")
    assert (status, out) == (0, "Predicted 2 of 3 rows, into made.csv.\n")
    assert "points.csv, line 3: cell nowhere is not in the cell table" in err
    made = pd.read_csv("made.csv", dtype={"note": "str"})
    assert (tmp_path / "made.csv").read_text().count(
        read_json(tmp_path / "model/manifest.json")["id"]
    ) == 3
    assert made["note"].fillna("").tolist() == ["007", "'=1+1", ""]
    assert list(made)[4:9] == ["predicted_dbm", "low_dbm", "high_dbm", "weak_probability", "weak"]
    # The town's law gives -86 dBm at 100 m on the axis.
    assert made["predicted_dbm"][0] == pytest.approx(-86, abs=2)
    assert made["predicted_dbm"].isna().tolist() == [False, True, False]


def test_compare_and_audit(run):
    status, out, _ = run("compare town.csv --column rsrp_dbm=Level --model cost231 --out all.csv")
    assert status == 0
    assert out.splitlines()[1].split() == ["split", "row", "block", "cell", "site"]
    assert len(pd.read_csv("all.csv")) == 8
    town(10).assign(height_m=0).to_csv("flat.csv", index=False)
    assert (
        pd.read_csv(StringIO(run("audit flat.csv")[1]))["finding"].tolist() == ["zero height"] * 48
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit town.csv --out model", "--column rsrp_dbm=YOUR_HEADER"),
        ("fit town.csv --model elmen --out model", "there is no model 'elmen'"),
        ("fit town.csv --column level --out model", "not NAME=HEADER"),
        ("fit absent.csv --out model", "absent.csv"),
        ("fit town.csv --out town.csv", "this is a file"),
        ("predict . town.csv --out made.csv", "no readable model"),
        ("predict . town.csv --out town.csv", "a file to be read"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(run, line, cause):
    status, _, err = run(line)
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err


def test_the_cells_column_can_be_named_and_an_output_cannot_pose_as_a_workbook(run):
    town(10).rename(columns={"cell": "Server"}).to_csv("named.csv", index=False)
    assert run("audit named.csv --column cell=Server")[0] == 0
    assert "no column is called sell" in run("audit named.csv --column sell=Server")[2]
    assert "ranflow writes no .xlsx" in run("compare named.csv --out all.xlsx")[2]


def test_the_audit_says_what_it_could_not_check(run):
    town(10).drop(columns="azimuth_deg").assign(electrical_tilt_deg=-6).to_csv("a.csv", index=False)
    said = run("audit a.csv")[2]
    assert "azimuth_deg is missing" in said
    assert "most tilts are negative" in said
