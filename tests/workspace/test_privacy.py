from contextlib import chdir

import pandas as pd
import pytest
from dvc.repo import Repo

from ranflow.pipeline.scrub import identifiers_in, write_scrubbed
from ranflow.readers.options import InputOptions
from ranflow.readers.privacy import is_private
from ranflow.workspace.tracks import TRACKS
from tests.poi.small import QUICK, day, drop

# The test network's country and network code.
MADE_UP = b"001010123456789"


def holders(folder):
    return [path for path in folder.rglob("*") if path.is_file() and MADE_UP in path.read_bytes()]


def pushed(workspace, remote):
    with chdir(workspace.root), Repo(".", config={"remote": {"r": {"url": str(remote)}}}) as repo:
        repo.push(remote="r")
    return remote


@pytest.mark.parametrize("header", ["IMSI", "ue_imei", "MSISDN_1", "用户手机号码", "IMEI (hashed)"])
def test_headers_of_identifiers(header):
    assert is_private(header, [])
    assert not is_private(f"{header} paging attempts", [])


@pytest.mark.parametrize(
    ("name", "data", "found"),
    [
        ("a.xml", b'<bulkPmMrDataFile><eNB imsi="%s"/></bulkPmMrDataFile>' % MADE_UP, ["imsi"]),
        ("a.csv", b"time,IMSI\n2026-01-01,\n", []),
        ("a.txt", b"NAME an antenna, no table\n0,1,2\n3\n", []),
    ],
)
def test_which_files_hold_identifiers(tmp_path, name, data, found):
    (tmp_path / name).write_bytes(data)
    assert identifiers_in(tmp_path / name, InputOptions()) == found


def test_identifiers_reach_no_output_log_or_remote(workspace, tmp_path, capsys):
    workspace.keep_only("poi").set(QUICK)
    drop(workspace, "a", day(2))
    raw = workspace / "data/raw/mdt/a.csv"
    raw.write_bytes(
        b"time;cell;lon;lat;IMSI;key\n2026-03-02;c00;1,5;2;%s;a=1, IMSI=%s\n" % ((MADE_UP,) * 2)
    )
    workspace.repro()
    said = capsys.readouterr().out
    assert "data/raw/mdt/a.csv holds subscriber identifiers (IMSI, key)" in said
    assert MADE_UP.decode() not in said
    assert [path for path in holders(workspace.root) if ".dvc" not in path.parts] == [raw]
    assert holders(pushed(workspace, tmp_path / "remote")) == []

    assert write_scrubbed(raw, raw.with_name("b.csv"), InputOptions()) == ["IMSI", "key"]
    assert raw.with_name("b.csv").read_text() == "time;cell;lon;lat;key\n2026-03-02;c00;1,5;2;a=1\n"
    raw.unlink()
    workspace.repro()
    assert "push" not in (workspace / "data/raw.dvc").read_text()
    assert holders(pushed(workspace, tmp_path / "remote")) == []


def test_the_hold_comes_before_any_failure_and_params_can_lift_it(workspace, tmp_path):
    (workspace / "data/raw/kpi/a.csv").write_bytes(b"IMSI,a\n%s,1\n" % MADE_UP)
    with pytest.raises(ValueError, match="no time column"):
        workspace.repro()
    assert holders(pushed(workspace, tmp_path / "remote")) == []
    workspace.set({"privacy.push_identifiers": True})
    workspace.repro("privacy")
    assert len(holders(pushed(workspace, tmp_path / "remote"))) == 1


def test_a_hold_of_the_users_own_stays(workspace):
    with (workspace / "data/raw.dvc").open("a") as tracker:
        tracker.write("  push: false\n")
    workspace.repro("privacy")
    assert "push: false" in (workspace / "data/raw.dvc").read_text()


def test_a_packed_identifier_far_into_a_parquet_file_is_found(tmp_path):
    keys = ["Cell ID=1"] * 5000 + ["Cell ID=1, IMSI=001010000000001"]
    pd.DataFrame({"object": keys}).to_parquet(tmp_path / "late.parquet")
    assert identifiers_in(tmp_path / "late.parquet", InputOptions()) == ["object"]


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ({"IMSI": [1010123456789]}, ["IMSI"]),
        ({"object": pd.Categorical(["cell=1, imsi=001010123456789"])}, ["object"]),
        ({"cell": ["a"], "seen": [True], "time": pd.to_datetime(["2026-03-02"])}, []),
        ({"rsrp_dbm": [-90.0]}, []),
    ],
)
def test_a_parquet_file_of_any_types_is_judged(tmp_path, columns, found):
    pd.DataFrame(columns).to_parquet(tmp_path / "a.parquet")
    assert identifiers_in(tmp_path / "a.parquet", InputOptions()) == found


@pytest.mark.parametrize("track", TRACKS)
def test_a_run_of_one_track_sets_the_hold_too(workspace, tmp_path, track):
    (workspace / "data/raw/a.csv").write_bytes(b"IMSI,a\n%s,1\n" % MADE_UP)
    workspace.repro(f"{track}-validate")
    assert holders(pushed(workspace, tmp_path / "remote")) == []


def test_files_that_no_stage_reads_are_checked_unless_dvc_ignores_them(workspace):
    table = b"IMSI,a\n%s,1\n" % MADE_UP
    held = {".a.csv": table, ".old/b.csv": table, "c.csv.bak": table, "d.7z": b"7z\0\0"}
    free = {
        "notes.md": b"Ticket 2026010412: no IMSI.",
        "~$e.xlsx": b"\0\0",
        "f.png": b"\0\0",
        ".keep": b"",
    }
    (workspace / "data/raw/mdt/.old").mkdir()
    for name, data in (held | free).items():
        (workspace / "data/raw/mdt" / name).write_bytes(data)
    workspace.repro("privacy")
    assert set(workspace.json("reports/privacy.json")["files"]) == {
        f"data/raw/mdt/{name}" for name in held
    }


def test_scrubbing_takes_every_identifier_and_nothing_else(tmp_path):
    number = MADE_UP.decode()
    (tmp_path / "a.csv").write_text(
        "time,Calling MSISDN,IMSI paging attempts,key,note\n"
        f"2026-03-02,{number},12,IMSI={number};eNodeB ID=7;Cell ID=1,imsi: {number} lost\n"
    )
    write_scrubbed(tmp_path / "a.csv", tmp_path / "b.csv", InputOptions())
    assert (tmp_path / "b.csv").read_text().splitlines() == [
        "time,IMSI paging attempts,key,note",
        "2026-03-02,12,eNodeB ID=7;Cell ID=1,imsi:  lost",
    ]


def test_bad_params_hold_back_unchecked_files_until_the_next_run(workspace):
    workspace.repro("privacy")
    tracked = (workspace / "data/raw.dvc").read_text()
    workspace.set({"seed": "none"})
    with pytest.raises(ValueError, match="seed"):
        workspace.repro("privacy")
    assert "push: false" in (workspace / "data/raw.dvc").read_text()
    workspace.set({"seed": 0})
    workspace.repro("privacy")
    assert (workspace / "data/raw.dvc").read_text() == tracked
