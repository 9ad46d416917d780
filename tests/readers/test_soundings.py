import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from ranflow.errors import InputError
from ranflow.readers import variables
from ranflow.readers.inspect import inspect_file
from ranflow.readers.options import InputOptions
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.soundings import read_series, read_sounding
from tests.channel.small import table_of, two_taps

CIR, DELAY_NS = two_taps(), np.arange(64) * 2.0
POWER_DB = 20 * np.log10(np.abs(CIR))
BY_ROW, BY_COLUMN = {"delay_axis": 1, "bin_ns": 2}, {"delay_axis": 0, "bin_ns": 2}
LONG = {"snapshot": np.arange(5).repeat(64), "Delay (ns)": np.tile(DELAY_NS, 5)}
PARTS = {"real": CIR.real.ravel(), "imag": CIR.imag.ravel()}
RAGGED_NS = [[0, 40]] * 4 + [[0, 40, 40]]


def cells(**variables):
    """MATLAB's cell arrays, with a cell for each snapshot."""
    arrays = {name: np.fromiter(values, object) for name, values in variables.items()}
    return lambda path: savemat(path, arrays)


def mat_7_3(path):
    """As MATLAB writes it: HDF5 after a header, with the axes reversed and complex as a pair."""
    with h5py.File(path, "w", userblock_size=512) as file:
        pairs = np.ascontiguousarray(CIR.T).view([("real", "f8"), ("imag", "f8")])
        file.create_dataset("h", data=pairs).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("run/h", data=CIR).attrs["bin_ns"] = 2
        file["run/time_ms"], file["operator"] = np.arange(5), "text"


def matlab_text(path):
    path.write_text("\r\n".join(",".join(f"{z.real:g}{z.imag:+g}i" for z in row) for row in CIR))


def csv(columns, **options):
    return lambda path: pd.DataFrame(columns).to_csv(path, index=False, **options)


def npz(**arrays):
    return lambda path: np.savez(path, **arrays)


@pytest.mark.parametrize(
    ("name", "save", "layout"),
    [
        ("a.mat", lambda path: savemat(path, {"x": CIR.T, "note": "text"}), BY_COLUMN),
        ("a.mat", lambda path: savemat(path, {"s": {"h": CIR.T, "tau_us": DELAY_NS / 1e3}}), {}),
        ("a.mat", mat_7_3, BY_ROW),
        ("a.mat", cells(h=CIR, notes=["a", "bc"]), BY_ROW),
        ("a.mat", cells(snapshots=[{"h": row} for row in CIR]), BY_ROW),
        ("a.mat", cells(delay_ns=RAGGED_NS, power_w=[[1, 1]] * 4 + [[1, 0.5, 0.5]]), {}),
        ("a.h5", hdf5, {}),
        ("a.npy", lambda path: np.save(path, CIR), BY_ROW),
        ("a.npz", npz(a=CIR, b=CIR[::-1] * 0, settings={"pickled": 1}), BY_ROW | {"variable": "a"}),
        ("a.npz", npz(real=CIR.real, imag=CIR.imag, delay_ns=DELAY_NS), {}),
        ("a.npz", npz(pdp_db=POWER_DB, delay_ns=DELAY_NS), {}),
        ("a.npz", npz(x=np.abs(CIR) ** 2), BY_ROW | {"values": "power"}),
        ("a.npz", npz(x=np.stack([CIR.T, 1j * CIR.T])), BY_ROW | {"snapshot_axis": 2}),
        ("a.npz", npz(h=CIR[:, [4, 24, 25]], delay_ns=[8, 48, 50]), {}),
        ("a.npz", npz(delay_ns=[[0, 40, np.nan]] * 5, power_db=[[0, 0, np.nan]] * 5), {}),
        ("a.txt", lambda path: np.savetxt(path, CIR), BY_ROW),
        ("a.csv", matlab_text, BY_ROW),
        ("a.csv", csv(POWER_DB, header=False, quoting=1), BY_ROW | {"values": "db"}),
        ("a.csv", csv(CIR), BY_ROW),
        ("a.csv", csv(pd.DataFrame(CIR).add_prefix("bin ")), BY_ROW),
        ("a.csv", csv(POWER_DB, header=False, sep=";", decimal=","), BY_ROW | {"values": "db"}),
        ("a.csv", csv(pd.DataFrame(POWER_DB).add_prefix("b")), BY_ROW | {"values": "db"}),
        ("a.csv", csv(LONG | PARTS), {}),
        ("a.csv", csv({"snapshot": LONG["snapshot"]} | PARTS), {"bin_ns": 2}),
        ("a.csv", csv(LONG | {"power_dbm": POWER_DB.ravel()}, sep=";", decimal=","), {}),
    ],
)
def test_every_form_gives_the_same_spread(tmp_path, name, save, layout):
    save(tmp_path / name)
    spreads = table_of(tmp_path / name, **layout)["rms_delay_spread_ns"]
    np.testing.assert_allclose(spreads, [20] * 5, rtol=1e-3)


def test_a_frequency_response_as_a_table_or_by_its_spacing(tmp_path):
    cfr, frequency_mhz = np.fft.fft(CIR), np.arange(64) * 1000 / 128
    columns = {"packet": LONG["snapshot"], "Frequency [MHz]": np.tile(frequency_mhz, 5)}
    rows = pd.DataFrame(columns | {"re": cfr.real.ravel(), "im": cfr.imag.ravel()})
    csv(rows.sample(frac=1, random_state=0))(tmp_path / "a.csv")
    np.save(tmp_path / "a.npy", cfr.T)
    for table in (
        table_of(tmp_path / "a.csv"),
        table_of(tmp_path / "a.npy", delay_axis=0, subcarrier_khz=1e6 / 128),
    ):
        np.testing.assert_allclose(
            table["rms_delay_spread_ns"], np.hypot(20, 2 / 3**0.5), rtol=2e-3
        )


def text(lines):
    return lambda path: path.write_text(lines.replace(" ", "\n"))


@pytest.mark.parametrize(
    ("name", "save", "layout", "said"),
    [
        ("a.npz", npz(h=CIR), {}, "how long a delay bin is.*--bin-ns.*--delay-axis"),
        ("a.npz", npz(h=CIR), {"bin_ns": 2}, r"\(5, 64\), and nothing says which axis"),
        ("a.npz", npz(h=CIR), BY_ROW | {"delay_axis": 2}, "no axis 2"),
        ("a.npz", npz(h=np.eye(64) * 1j, delay_ns=DELAY_NS), {}, "nothing says which axis"),
        ("a.npz", npz(h=CIR, delay_ns=DELAY_NS), BY_COLUMN, "must have 64 values"),
        ("a.npz", npz(h=CIR, delay_ns=DELAY_NS), {"bin_ns": 3}, "rises by 2e-09, but 3e-09"),
        ("a.npz", npz(h=CIR, f_hz=DELAY_NS), BY_ROW, "both delay and frequency"),
        ("a.npz", npz(h=[CIR, CIR]), BY_ROW, "--snapshot-axis"),
        ("a.npz", npz(x=POWER_DB), BY_ROW, "amplitude, power or db"),
        ("a.npz", npz(x=POWER_DB), BY_ROW | {"values": "power"}, "cannot be negative"),
        ("a.npz", npz(a=CIR, b=CIR), BY_ROW, "several variables.*--variable"),
        ("a.npz", npz(amplitude=np.abs(CIR), f_hz=DELAY_NS), {}, "no phase"),
        ("a.npz", npz(h=CIR, f_hz=DELAY_NS + 1e4 * (DELAY_NS > 60)), {}, "wide gaps"),
        ("a.npz", npz(), {}, "no response, list of paths or series"),
        ("a.npy", lambda path: np.save(path, {"a": 1}), {}, "plain numeric arrays"),
        *(
            (f"a.{kind}", text(cut), {}, "damaged")
            for kind in ("mat", "npz", "npy", "h5")
            for cut in ("", "x" * 200)
        ),
        ("a.csv", text("delay,power_db 0,0 5,0"), {}, "'delay' does not say its unit"),
        ("a.csv", text("delay_ns,power 0,0 5,0"), {}, "'power' does not say its unit"),
        ("a.csv", text("delay_ns,power_db,aoa 0,0,1 5,0,2"), {}, "aoa_deg or"),
        ("a.csv", text("delay_ns,power_db 0,0 5,oops"), {}, "line 3: 'power_db' is not a number"),
        ("a.csv", text("delay_ns,power_mw 0,1 5,-3"), {}, "line 3: 'power_mw' is negative"),
        (
            "a.csv",
            text("snapshot,delay_ns,power_db 0,0,0 ,5,0"),
            {},
            "line 3: 'snapshot' is missing",
        ),
        ("a.csv", text("1,x,3 4,5,6"), {}, "first row is mostly numbers"),
        ("a.csv", text("1,2 3,x"), {}, "not a grid of numbers"),
    ],
)
def test_it_asks_rather_than_guesses(tmp_path, name, save, layout, said):
    save(tmp_path / name)
    with pytest.raises(InputError, match=said):
        table_of(tmp_path / name, **layout)


@pytest.mark.parametrize(
    ("name", "save"), [("a.npz", npz(h=CIR)), ("a.h5", hdf5), ("a.mat", mat_7_3)]
)
def test_too_many_numbers_are_refused_unread(tmp_path, monkeypatch, name, save):
    save(tmp_path / name)
    monkeypatch.setattr(variables, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="GiB of numbers"):
        table_of(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", text('x 1.5 "" 3 4')),
        ("a.csv", text("1.5 nan 3 4")),
        ("a.csv", text(",site,x 0,a,1.5 1,a,NIL 2,a,3 3,a,4")),
        ("a.npz", npz(path_gain_db=[1.5, np.nan, 3, 4], time_s=[0, 1, 2, 3])),
        ("a.mat", lambda path: savemat(path, {"DS": [[1.5, np.nan, 3, 4]]})),
    ],
)
def test_ready_made_series_keep_every_row(tmp_path, name, save):
    save(tmp_path / name)
    values = read_series(tmp_path / name, None, InputOptions()).values
    np.testing.assert_equal(values.to_numpy(), [[1.5], [np.nan], [3], [4]])


def test_clock_times_become_seconds(tmp_path):
    text("timestamp,x 2026-03-01T10:00:59.5,1 2026-03-01T10:01:01,2")(tmp_path / "a.csv")
    assert list(read_series(tmp_path / "a.csv", "x", InputOptions()).snapshots["time_s"]) == [
        0,
        1.5,
    ]


def test_inspect_knows_soundings(tmp_path):
    hdf5(tmp_path / "a.h5")
    npz(h=CIR)(tmp_path / "a.npz")
    csv(LONG | PARTS)(tmp_path / "a.csv")
    known, unsaid, table = (
        inspect_file(tmp_path / f"a.{kind}", InputOptions()) for kind in ("h5", "npz", "csv")
    )
    assert (known.kind, len(known.table)) == ("impulse responses", 5)
    assert unsaid.table["shape"][0] == "(5, 64)"
    assert "--bin-ns" in unsaid.problems[0]
    assert (table.kind, table.recognised["delay_s"]) == ("soundings", ["Delay (ns)"])


def test_paths_are_not_merged_across_a_column_that_may_part_them(tmp_path):
    def rows(**columns):
        paths = {"delay_ns": [0, 40, 0, 50, 0, 60, 0, 70], "power_db": -80}
        pd.DataFrame(paths | columns).to_csv(tmp_path / "paths.csv", index=False)
        return len(read_sounding(tmp_path / "paths.csv", Layout(), InputOptions()).snapshots)

    pairs, halves = np.arange(8) // 2, np.arange(8) // 4
    with pytest.raises(InputError, match="'spot' divides the paths into 4"):
        rows(spot=pairs)
    for header in ("Rx ID", "rx_ant", "position", "frequency_ghz"):
        with pytest.raises(InputError, match=f"'{header}' divides"):
            rows(snapshot=halves, **{header: np.arange(8) % 2})
    assert rows(cluster=pairs, number=np.arange(8)) == 1
    assert rows(snapshot=halves, material=pairs % 2) == 2


def test_two_links_are_not_one_series(tmp_path):
    (tmp_path / "a.csv").write_text("link,spread\na,1\nb,20\na,2\n")
    with pytest.raises(InputError, match="it holds 2 links"):
        read_sounding(tmp_path / "a.csv", Layout(), InputOptions())
