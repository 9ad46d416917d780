import gzip
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranflow.errors import InputError
from ranflow.readers.options import InputOptions
from ranflow.readers.tables import read_tables
from tests.readers.whole import read_counters

NAMES = ["rrc_att", "dl_prb_used"]
CLEAN = pd.DataFrame(
    {
        "time": pd.to_datetime(["2026-03-02 00:00", "2026-03-14 13:15", "2026-03-14 13:15"]),
        "cell": ["007", "007", "西湖-2"],
        "rrc_att": [1234567.0, 0, np.nan],
        "dl_prb_used": [12.5, 0.125, 3],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.csv", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_counters(tmp_path / name, NAMES, InputOptions(**options))

    return read


def assert_clean(rows):
    pd.testing.assert_frame_equal(rows[list(CLEAN)], CLEAN)


@given(
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")]),
    dates=st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%y %I:%M %p", "%d-%b-%Y %H:%M", "%Y%m%d%H%M"]
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    blank=st.sampled_from(["", "NIL", "/0", "-"]),
    title=st.sampled_from([[], ["Weekly report", ""]]),
    footer=st.sampled_from([[], [""], ["Total 3 Records"]]),
    case=st.sampled_from([str, str.upper, str.lower]),
    packed=st.booleans(),
)
def test_any_way_of_saving_gives_the_clean_rows(
    tmp_path_factory, separator, marks, dates, encoding, newline, blank, title, footer, case, packed
):
    def number(value):
        text = f"{value:,}".removesuffix(".0").translate({ord(","): marks[0], ord("."): marks[1]})
        return blank if np.isnan(value) else text

    header = ["开始时间", "Cell ID", "L.RRC.ConnReq.Att", " L.ChMeas.PRB.DL.Used.Avg "]
    rows = [[t.strftime(dates), cell, number(a), number(b)] for t, cell, a, b in CLEAN.to_numpy()]
    lines = [
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row)
        for row in [map(case, header), rows[0], [], rows[1], rows[2]]
    ]
    data = newline.join(title + lines + footer).encode(encoding)
    path = tmp_path_factory.mktemp("saved") / ("a.CSV.gz" if packed else "a.csv")
    path.write_bytes(gzip.compress(data) if packed else data)
    read = read_counters(path, NAMES, InputOptions())
    assert_clean(read)
    assert list(read["line"] - len(title)) == [2, 4, 5]


def test_parquet_and_a_workbook_of_several_sheets(tmp_path):
    CLEAN.set_index("time").to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"KPI": ["x"], "Formula": ["a/b"]}).to_excel(book, sheet_name="notes")
        CLEAN[:2].to_excel(book, sheet_name="one", index=False, startrow=2, startcol=1)
        CLEAN[2:].to_excel(book, sheet_name="two", index=False)
    assert_clean(read_counters(tmp_path / "a.parquet", NAMES, InputOptions()))
    rows = read_counters(tmp_path / "a.xlsx", NAMES, InputOptions())
    assert_clean(rows)
    assert rows[["sheet", "line"]].to_numpy().tolist() == [["one", 4], ["one", 5], ["two", 2]]


@pytest.mark.parametrize(
    ("header", "spelt"),
    [
        ("time", "2026/3/14 13:00"),
        ("time", "2026年3月14日 13:00"),
        ("time", "2026-03-14T13:00:00.000+08:00"),
        ("time", "2026.03.14_13.00.00"),
        ("time", "46095.5416666667"),
        ("time", "1773493200000"),
        ("time", '"March 14, 2026 1:00 PM"'),
        ("date,time", "2026-03-14,13:00"),
        ("date,hour", "14/03/2026,13"),
    ],
)
def test_spellings_of_a_time(read, header, spelt):
    assert read(f"{header},cell\n{spelt},a\n")["time"][0] == datetime(2026, 3, 14, 13)


@pytest.mark.parametrize("spelt", ["2026-02-30", "March", "13:00", "12", "1970-01-01", "soon"])
def test_a_time_is_never_made_up(read, spelt):
    assert read(f"time,cell\n2026-01-01,a\n{spelt},a\n")["time"].isna().tolist() == [False, True]


def test_a_date_that_could_be_either_is_refused_until_declared(read):
    text = "time,cell\n01/01/2026,a\n01/02/2026,a\n"
    with pytest.raises(InputError, match=r"line 3: the date 01/02/2026 .* input\.date_order"):
        read(text)
    assert read(text, date_order="day_first")["time"][1] == datetime(2026, 2, 1)
    assert read(text, date_order="month_first")["time"][1] == datetime(2026, 1, 2)


def test_a_number_that_could_be_either_is_refused_until_settled(read):
    text = "time;cell;rrc_att;other\n2026-01-01;a;1.234;{}\n"
    with pytest.raises(InputError, match=r"line 2: .* 1\.234 .* input\.decimal"):
        read(text.format(7))
    assert read(text.format(7), decimal=",")["rrc_att"][0] == 1234
    assert read(text.format("0,5"))["rrc_att"][0] == 1234
    assert read(text.format("0.5"))["rrc_att"][0] == 1.234


def test_percentages_are_fractions_and_words_are_not_blanks(read):
    rows = read("time,cell,rrc_att,dl_prb_used\n2026-01-01,a,many,12.5%\n")
    assert rows[NAMES].to_numpy().tolist() == [[np.inf, 0.125]]


def test_a_pci_never_stands_in_for_a_name(read):
    assert read("time,PCI,Cell Name\n2026-01-01,300,North\n")["cell"][0] == "North"


def test_local_cell_ids_take_their_sites(read):
    rows = read("time,eNodeB ID,Cell ID\n2026-01-01,10,1\n2026-01-01,11,1\n2026-01-01,11,2817\n")
    assert list(rows["cell"]) == ["10-1", "11-1", "2817"]


def test_a_spreadsheets_units_totals_and_grouped_ids(read):
    rows = read('time,cell,rrc_att\n,,count\n2026-01-01,"26,019,001",\uff11\uff12\nTotal,1,12\n')
    assert rows[["cell", "rrc_att"]].to_numpy().tolist() == [["26019001", 12]]


@pytest.mark.parametrize(
    ("cell", "encoding"),
    [
        ("\u22121", "utf-8"),
        ("München", "cp1252"),
        ("Café", "cp1252"),
        ("西湖", "gbk"),
        ("a", "utf-16-le"),
    ],
)
def test_little_text_outside_ascii(read, cell, encoding):
    text = "time,cell,rrc_att\n" + f"2026-01-01,{cell},1\n" * 7
    assert read(text.encode(encoding))["cell"][0] == cell


def test_a_decimal_comma_in_any_column_settles_the_others(read):
    assert read('time,cell,rrc_att,other\n2026-01-01,a,1.234,"0,5"\n')["rrc_att"][0] == 1234


def test_declared_headers_are_added_up_without_hiding_a_negative(read):
    text = "When,cell,a,b\n2026-01-01,x,2,3\n2026-01-02,x,9,-1\n"
    rows = read(text, columns={"time": "when", "rrc_att": ["a", "b"]})
    assert list(rows["rrc_att"]) == [5, -1]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "", "holds no table"),
        ("a.csv", "time,cell,rrc_att\n2026-01-01,a,1\n2026-01", "line 3: this row has 1 values"),
        (
            "a.csv",
            "time,cell,rrc_att\n2026-01-01,a,1\n2026-01-02,a,1,5\n",
            "line 3: this row has 4",
        ),
        ("a.csv", "when,cell\n2026-01-01,a\n", r"no time column .*\(when, cell\)"),
        ("a.csv", "time,cell,rrc_att,rrc_att\n2026-01-01,a,1,2\n", "share a name but differ"),
        ("a.csv.gz", gzip.compress(b"time,cell\n" * 99, mtime=0)[:-9], "damaged or cut short"),
        ("a.xlsx", b"PK\x03\x04", "damaged or cut short"),
        ("a.parquet", b"PAR1", "damaged or cut short"),
        ("a.pdf", b"%PDF", "does not read '.pdf'"),
    ],
)
def test_bad_files_name_their_cause(read, name, data, message):
    with pytest.raises(InputError, match=message):
        read(data, name)


def test_a_small_files_whole_numbers_are_typed_and_all_else_stays_as_spelt(tmp_path):
    rows = ["n,cell,count,padded,gappy,hex", "1,7,5,007,,0x10", "2,8,-6,8,3,9"]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    [table] = read_tables(tmp_path / "a.csv")
    assert table.frame.fillna("").to_numpy().tolist() == [
        ["1", "7", 5, "007", "", "0x10"],
        ["2", "8", -6, "8", "3", "9"],
    ]


def test_a_declared_convention_serves_only_files_that_do_not_show_their_own(tmp_path):
    options = InputOptions(date_order="day_first", decimal=",", percent="0-100")

    def first(text):
        (tmp_path / "a.csv").write_text("time;cell;a;drop %;success %\n" + text)
        return read_counters(tmp_path / "a.csv", ["a", "drop %"], options).iloc[0]

    shown = first("03/02/2026;c;1.234;0.9;0.99\n03/13/2026;c;0.5;0.9;0.99\n")
    assert (shown["time"].month, shown["a"], shown["drop %"]) == (3, 1.234, 0.9)
    unsure = first("03/02/2026;c;1.234;1;\n")
    assert (unsure["time"].month, unsure["a"], unsure["drop %"]) == (2, 1234, 0.01)
    assert first("03/02/2026;1001.1;1.234;1;\n")["a"] == 1234


@pytest.mark.parametrize(("other", "declared"), [("success %", None), ("a", "0-1")])
def test_a_load_in_percent_does_not_rescale_the_files_fractions(tmp_path, other, declared):
    (tmp_path / "a.csv").write_text(f"time,cell,drop %,CPU %,{other}\n2026-03-02,c,0.002,35,0.99\n")
    rows = read_counters(tmp_path / "a.csv", ["drop %", other], InputOptions(percent=declared))
    assert (rows["drop %"][0], rows[other][0]) == (0.002, 0.99)
