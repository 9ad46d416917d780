"""Vendors' counters, units, keys and clocks, under ranflow's names."""

import gzip
import io
import zipfile

import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from ranflow.errors import InputError
from ranflow.readers import delimited, sources
from ranflow.readers.catalogue import catalogue
from ranflow.readers.identity import matches, unified
from ranflow.readers.inspect import inspect_file
from ranflow.readers.options import InputOptions
from tests.readers.whole import read_counters, read_samples

PRS = """

Weekly KPI
Save Time :2026-03-16 08:00:00
User Name :report

Start Time,Period(min),NE Name,Cell,L.RRC.ConnReq.Att (times),L.Thrp.bits.DL (kbit)
03/14/2026 00:00:00,60,North,"eNodeB Function Name=North, Local Cell ID=1, Cell Name=N-1, eNodeB ID=70","1,200",2
03/14/2026 00:00:00,60,North,"eNodeB Function Name=North, Local Cell ID=2, Cell Name=N-2, eNodeB ID=70",NIL,/0
Total 2 Records
"""  # noqa: E501
ERICSSON = """<?xml version="1.0"?>
<measCollecFile xmlns="http://www.3gpp.org/ftp/specs/archive/32_series/32.435#measCollec">
<measData><managedElement localDn="SubNetwork=R,MeContext=S1"/><measInfo>
<granPeriod duration="PT900S" endTime="2026-03-14T10:15:00+01:00"/>
<measType p="1">pmRrcConnEstabAtt</measType><measType p="2">pmRrcConnEstabAttReatt</measType>
<measType p="3">pmUeThpVolUl</measType><measType p="4">pmRadioUeRepCqiDistr</measType>
<measValue measObjLdn="ManagedElement=1,ENodeBFunction=1,EUtranCellFDD=A1">
<r p="1">10</r><r p="2">3</r><r p="3">5</r><r p="4">1,1,1,1,1,1,1,2,2,2,2,2,2,2,2,2</r></measValue>
<measValue measObjLdn="ManagedElement=1,ENodeBFunction=1,EUtranCellFDD=A2">
<r p="1"/><r p="3">NIL</r><suspect>true</suspect></measValue>
<measValue measObjLdn="ManagedElement=1,Equipment=1"/>
</measInfo></measData></measCollecFile>"""


@pytest.fixture
def read(tmp_path):
    def read(data, name="a.csv", **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_counters(tmp_path / name, catalogue().measures, InputOptions(**options))

    return read


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return data.getvalue()


def as_xls(text):
    book = xlwt.Workbook()
    sheet = book.add_sheet("one")
    for row, cells in enumerate(delimited._split(text.split("\n"), ",")):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", PRS.encode("utf-16")),
        ("a.xls", as_xls(PRS)),
        ("a.zip", zipped(a_csv_gz=gzip.compress(PRS.encode()), notes_txt="Sent on Monday")),
        ("a.zip", zipped(inner_zip=zipped(a_xls=as_xls(PRS)))),
    ],
    ids=["utf-16", "xls", "gz in zip", "xls in zips"],
)
def test_a_huawei_prs_export(read, name, data):
    rows = read(data, name)
    assert list(rows["cell"]) == ["70-1", "70-2"]
    first = rows.loc[0, ["site", "cell_name", "interval_s", "rrc_att", "dl_bits", "line"]]
    assert list(first) == ["70", "N-1", 3600, 1200, 2000, 8]
    assert rows.loc[1, ["rrc_att", "dl_bits"]].isna().all()


def test_a_nokia_export_with_a_second_header_of_ids(read):
    header = (
        "Period start time;LNCEL name;SIGN_CONN_ESTAB_COMP (M8013C5);M8006C0\n;;M8013C5;M8006C0\n"
    )
    rows = read(header + "10.27.2025 15:00:00;A;7;9\n")
    assert rows[["cell", "rrc_succ", "erab_att"]].to_numpy().tolist() == [["A", 7, 9]]


def test_ericsson_xml(read):
    rows = read(gzip.compress(ERICSSON.encode()), "A20260314.1000+0100-1015+0100_S1.gz")
    assert rows[["site", "cell", "suspect"]].to_numpy().tolist() == [
        ["S1", "A1", False],
        ["S1", "A2", True],
    ]
    first = rows.loc[
        0, ["time", "interval_s", "rrc_att", "ul_timed_bits", "cqi_good", "cqi_reports"]
    ]
    assert list(first) == [pd.Timestamp("2026-03-14 10:00"), 900, 7, 5000, 18, 25]
    assert rows.loc[1, ["rrc_att", "ul_timed_bits"]].isna().all()


def test_real_nokia_omes_and_measurement_reports(public):
    def read(pattern):
        return read_counters(
            next(public("kpi").glob(pattern)), catalogue().measures, InputOptions()
        )

    nokia = read("pm-xml/etlexpmx*")
    assert (nokia["rrc_succ"].count(), nokia["rrc_succ"].sum()) == (5, 5483)
    assert 0 < nokia["dl_prb_ratio"].max() < 1
    assert list(read("mr-xml/FDD*MRS*")[["mr_samples", "mr_covered"]].sum()) == [241, 240]
    assert list(read("mr-xml/TD*MRS*")[["mr_samples", "mr_covered"]].sum()) == [4133, 2709]
    samples = read_samples(next(public("kpi/mr-xml").glob("TD*MRO*")), InputOptions())
    assert (samples["cell"].nunique(), samples["rsrp_dbm"].sum()) == (3, 14_560 - 141 * 401)


def test_a_real_drive_test_without_its_3g_rows(public):
    path = public("kpi/cork-drive-test/B_2019.12.16_07.22.43.csv")
    log = pd.read_csv(path).query("NetworkMode in ['LTE', '5G']")
    samples = read_samples(path, InputOptions())
    assert list(samples["cell"]) == list(log["RAWCELLID"].astype(str))


@pytest.mark.parametrize("values", ["0.995,0.004", "99.5,0.4", "99.5%,0.4%"])
def test_percentages_from_0_to_1_or_100(read, values):
    header = "time,cell,RRC stp att tot,RRC Setup Success Rate (%),E-RAB Drop Rate(%)"
    rows = read(f"{header}\n2026-01-01,a,200,{values}\n")
    assert list(rows.loc[0, ["rrc_succ", "erab_drop_ratio"]]) == pytest.approx([199, 0.004])


def test_a_lone_small_percentage_is_refused_until_declared(read):
    text = "time,cell,E-RAB Drop Rate(%)\n2026-01-01,a,0.4\n"
    with pytest.raises(InputError, match=r"input\.percent"):
        read(text)
    assert read(text, percent="0-100")["erab_drop_ratio"][0] == 0.004


def test_a_unit_that_is_not_known_is_not_guessed(read):
    assert "dl_bits" not in read("time,cell,L.Thrp.bits.DL (Mb)\n2026-01-01,a,1\n")


@pytest.mark.parametrize(
    ("times", "zone"),
    [
        (["2026-10-25T00:00Z", "2026-10-25T01:00Z"], "Europe/Berlin"),
        (["2026-10-25 02:00", "2026-10-25 02:00"], "Europe/Berlin"),
        (["2026-10-25T02:00+02:00", "2026-10-25T02:00+01:00"], None),
    ],
)
def test_the_hour_that_the_clock_repeats_is_two_hours(read, times, zone):
    rows = read("time,cell\n" + "".join(f"{time},a\n" for time in times), timezone=zone)
    assert set(rows["time"]) == {pd.Timestamp("2026-10-25 02:00")}
    assert list(rows["part"]) == ["", " again"]


@settings(max_examples=15)
@given(
    st.integers(0, 59),
    st.sampled_from(["0,5", "1.000", "NIL", "oops", "007"]),
    st.integers(40, 400),
)
def test_blocks_read_as_the_whole_file_does(tmp_path_factory, at, odd, size):
    """Only the last rows settle the dates and the decimal mark."""
    rows = [f'01/{1 + i // 5:02}/2026;{i + 300};{i};"two\nlines"' for i in range(60)]
    rows[at] = f"01/02/2026;0{at};{odd};"
    text = "\n".join(["time;cell;rrc_att;note", *rows, "01/13/2026;1000;2,5;", "Total 61 Records"])
    (path := tmp_path_factory.mktemp("blocks") / "a.csv").write_text(text)
    whole = read_counters(path, ["rrc_att"], InputOptions())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "FIRST_BLOCK", 200)
        patch.setattr(delimited, "BLOCK", size)
        pd.testing.assert_frame_equal(read_counters(path, ["rrc_att"], InputOptions()), whole)
    assert whole["cell"][at] == f"0{at}"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", PRS.replace("Total 2", "Total 3"), "footer counts 3 records, but it has 2"),
        ("a.csv", "time,cell\n2026-01-01,a\n" + "\0" * 50, "zero bytes"),
        ("a.csv", 'time,cell\n2026-01-01,"a=1, b', "ends inside quotes"),
        ("a.csv", "a," * 17_000 + "\n1\n", "16,384 columns"),
        ("a.csv.gz", gzip.compress(b"0" * 2**23), "4 MiB a line"),
        ("a.zip", zipped(a_csv=PRS)[:-30], "damaged or cut short"),
        ("a.xml", ERICSSON[:-40], "damaged or cut short"),
        ("a.xml", ERICSSON.replace('<r p="3">5', '<r p="9">5'), "breaks the rules"),
        ("a.xml", "<html><p/></html>", "<html> starts no XML"),
        ("a.xml", "<OMeS>" + "<a>" * 40, "32 levels"),
        ("a.xml", '<!DOCTYPE OMeS [<!ENTITY a "b">]><OMeS>&a;</OMeS>', "declares XML entities"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_half_copied_and_oversized_files_are_refused(read, name, data, message):
    with pytest.raises(InputError, match=message):
        read(data, name)


def test_a_file_that_unpacks_without_end_is_refused(read, monkeypatch):
    monkeypatch.setattr(sources, "PACKING_GRACE_BYTES", 2**20)
    with pytest.raises(InputError, match="400 times its packed size"):
        read(zipped(a_csv=b"a,b\n" * 2**22), "a.zip")


def test_one_stray_cell_does_not_take_all_the_memory(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "time", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="cells a sheet"):
        inspect_file(tmp_path / "a.xlsx", InputOptions())


EDITS = st.lists(
    st.tuples(
        st.integers(0, 1200), st.integers(0, 30), st.text('<>/"=,;\n\0 -.0:%[]TPé', max_size=3)
    ),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("examples", [60, pytest.param(1500, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", PRS), ("a.xml", ERICSSON)], ids=["csv", "xml"]
)
def test_fuzzed_files_are_read_or_refused(tmp_path, name, text, examples):
    outcomes = set()

    @settings(max_examples=examples)
    @given(EDITS)
    def check(edits):
        spoilt = text
        for at, length, new in edits:
            spoilt = spoilt[: at % len(text)] + new + spoilt[at % len(text) + length :]
        (tmp_path / name).write_text(spoilt, encoding="utf-8")
        try:
            inspect_file(tmp_path / name, InputOptions())
            read_counters(tmp_path / name, catalogue().measures, InputOptions())
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")

    check()
    assert outcomes == {"read", "refused"}


def cells(*pairs):
    return pd.DataFrame(pairs, columns=["cell", "cell_name"], dtype="str")


def test_cells_match_by_name_before_id_and_by_any_form_of_id():
    ours = cells(("7-0", "East"), ("7-1", "West"), ("8-2", None), ("South", "South"))
    theirs = cells(("7-1", "EAST"), ("7-0", "Other"), ("2050", None), ("9-1", "south"), ("5", None))
    assert matches(theirs, ours).to_dict() == {"7-1": "7-0", "2050": "8-2", "9-1": "South"}


def test_one_cell_in_several_exports_takes_one_id():
    rows = cells(
        ("7-1", "West"), ("West", "West"), ("460-00-7-1", None), ("1793", None), ("1", None)
    )
    assert list(unified(rows)) == ["7-1", "7-1", "7-1", "7-1", "1"]
