import json
import re
import subprocess
import sys

import pytest

from ranflow.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    return run


def test_inspect(run, tmp_path):
    text = "Report\nTime;Cell;RRC.ConnEstabAtt;Note\n14.03.2026;007;1,5;=x\n15.03.2026;008;NIL;y\n"
    (tmp_path / "a.csv").write_text(text)
    status, printed = run("inspect", "a.csv", "--json", "--out", "b.csv")
    found = json.loads(printed)
    assert (status, found["kind"], found["rows"]) == (0, "counters", 2)
    assert found["recognised"]["rrc_att"] == ["RRC.ConnEstabAtt"]
    assert found["problems"] == ["line 1 is above the header"]
    assert (tmp_path / "b.csv").read_text().split() == [
        "Time,Cell,RRC.ConnEstabAtt,Note",
        "2026-03-14,007,1.5,'=x",
        "2026-03-15,008,,y",
    ]
    assert run("inspect", "a.csv", "--out", "a.csv")[0] == 2
    assert (tmp_path / "a.csv").read_text() == text


def test_a_mistake_is_one_line_and_status_2(run):
    assert run("inspect", "x.csv") == (2, "error: x.csv: there is no such file. Check the path.\n")
    assert "ranflow init" in run("demo")[1]


def test_the_demo_from_start_to_removal(run, tmp_path):
    def weeks():
        return len(list((tmp_path / "data/raw/kpi").glob("*.csv")))

    assert run("init", ".")[0] == 0
    assert run("demo", "--next-week")[0] == 2
    assert (run("demo", "--weeks", "1", "--scale", "0.25")[0], weeks()) == (0, 1)
    assert (run("demo")[0], weeks()) == (0, 1)
    assert (run("demo", "--next-week")[0], weeks()) == (0, 2)
    assert (run("demo", "--remove")[0], weeks()) == (0, 0)


@pytest.mark.parametrize("arguments", [["--help"], ["stage", "setup"], ["stage", "poi-train"]])
def test_light_commands_import_nothing_heavy(workspace, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ranflow", *arguments]
    ran = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "torch", "sklearn", "dvc"}


def test_inspect_offers_ratios_with_the_direction_that_their_words_give(tmp_path, capsys):
    headers = "time,cell,RRC drop rate,VoLTE掉线率,HoSuccRate,Rank 2 ratio,Preparation count"
    (path := tmp_path / "a.csv").write_text(f"{headers}\n2026-03-02,c,1,1,1,1,1\n", "utf-8")
    with pytest.raises(SystemExit):
        main(["inspect", str(path)])
    offered = re.findall(r"better: (\w+)}", capsys.readouterr().out)
    assert offered == ["low", "low", "high", "HIGH_OR_LOW"]
