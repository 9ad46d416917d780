from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from ranflow.channel.forecasts import MODELS
from ranflow.cli import channel, main
from tests.channel.small import two_paths, two_taps, wandering


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(["channel", *line.split()])
        printed = capsys.readouterr()
        return stop.value.code, printed.out + printed.err

    return run


def test_stats_asks_for_what_the_file_does_not_say(run, tmp_path):
    savemat("a.mat", {"h": two_taps().T})
    status, said = run("stats a.mat --out a.csv")
    assert (status, said.count("\n"), "--bin-ns" in said) == (2, 1, True)
    assert run("stats a.mat --bin-ns 0")[1].startswith("error: --bin-ns: ")
    status, said = run("stats a.mat --bin-ns 3 --delay-axis 0 --out a.csv --plots a.html")
    assert (status, "Paths less than 3 ns apart" in said) == (0, True)
    np.testing.assert_allclose(pd.read_csv("a.csv")["rms_delay_spread_ns"], [30] * 5, rtol=1e-3)
    assert "heatmap" in (tmp_path / "a.html").read_text()
    assert "ranflow channel stats" in run("forecast a.mat")[1]


def test_from_paths_to_forecasts_with_the_label_kept(run, tmp_path):
    values = wandering(100)
    two_paths(values).assign(simulated=True).to_csv("paths.csv", index=False)
    run("stats paths.csv --out a.csv")
    assert "Choose with --column" in run("forecast a.csv")[1]
    assert "no column 'x'" in run("forecast a.csv --column x")[1]
    assert run("forecast a.csv --column rms_delay_spread_ns --out a.csv")[0] == 2

    forecast = "forecast a.csv --column rms_delay_spread_ns --out b.csv --plots b.html"
    assert run(f"{forecast} --backtest")[1].startswith("Simulated data.")
    tested = pd.read_csv("b.csv")
    assert list(tested) == ["row", "actual", "predicted", "low", "high", "simulated"]
    np.testing.assert_allclose(tested[["row", "actual"]].T, [range(70, 100), values[70:]])
    assert "GA convergence" in (tmp_path / "b.html").read_text()
    assert "Backtest of ga_lssvm" in run(f"{forecast} --horizon 3 --preset published")[1]
    assert list(pd.read_csv("b.csv")["row"]) == [100, 101, 102]


def test_compare_lists_every_model(run):
    np.savetxt("a.csv", wandering(100) - 100)
    status, said = run("compare a.csv --out b.csv")
    table = pd.read_csv("b.csv", index_col="model")
    assert (status, tuple(table.index)) == (0, MODELS)
    assert get_args(channel.Model) == MODELS
    assert table.loc["last_value", "rmse_to_last_value"] == 1
    assert said.count("undefined") == len(MODELS)  # MAPE, of a series that crosses zero
