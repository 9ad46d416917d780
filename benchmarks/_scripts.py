"""What an engineer would write in place of each command: `python -m benchmarks._scripts NAME ...`.

Each imports only what it uses, reads one layout, checks nothing and gives no intervals.
"""

import sys

import numpy as np
import pandas as pd

SERIES, LAGS, TRAINING_SHARE, GRID_ROWS = "rms_delay_spread_ns", 5, 0.7, 3000


def inspect(file):
    pd.read_csv(file).info(show_counts=True)


def _link_inputs(file):
    rows = pd.read_csv(file, engine="pyarrow")
    east_m, north_m = rows["X"] - rows["Cell X"], rows["Y"] - rows["Cell Y"]
    bearing_deg = np.degrees(np.arctan2(east_m, north_m))
    inputs = rows.drop(columns=["Cell Index", "Cell X", "Cell Y", "X", "Y", "RSRP"])
    return rows, inputs.assign(
        distance_m=np.hypot(east_m, north_m), off_deg=(bearing_deg - rows["Azimuth"] + 180) % 360
    )


def rsrp_fit(file, model):
    import joblib
    from sklearn.ensemble import RandomForestRegressor

    rows, inputs = _link_inputs(file)
    joblib.dump(RandomForestRegressor(n_jobs=-1, random_state=0).fit(inputs, rows["RSRP"]), model)


def rsrp_predict(model, file, out):
    import joblib

    rows, inputs = _link_inputs(file)
    rows.assign(predicted_dbm=joblib.load(model).predict(inputs)).to_csv(out, index=False)


def channel_stats(file, out):
    """Of evenly spaced subcarriers, with a Hann window and a range of 30 dB."""
    saved = np.load(file)
    response, step_hz = saved["cfr"], np.median(np.diff(saved["frequency_hz"]))
    size = 4 * response.shape[1]
    power = np.abs(np.fft.ifft(response * np.hanning(response.shape[1]), size)) ** 2
    power *= power >= power.max(axis=1, keepdims=True) / 1000
    delay_ns, shares = np.fft.fftfreq(size, step_hz) * 1e9, power / power.sum(axis=1)[:, None]
    mean_ns = shares @ delay_ns
    columns = {
        "path_gain_db": 10 * np.log10(np.mean(np.abs(response) ** 2, axis=1)),
        "mean_delay_ns": mean_ns,
        SERIES: np.sqrt(shares @ delay_ns**2 - mean_ns**2),
    }
    pd.DataFrame(columns).to_csv(out)


def _series(file):
    values = pd.read_csv(file, usecols=[SERIES])[SERIES].to_numpy()
    return values, int(TRAINING_SHARE * len(values))


def ar_backtest(file, out):
    from statsmodels.tsa.ar_model import AutoReg

    values, cut = _series(file)
    fitted = AutoReg(values[:cut], LAGS).fit().apply(values)
    pd.Series(fitted.predict(cut, len(values) - 1)).to_csv(out)


def kernel_backtest(file, out):
    """A 10 × 10 grid, on as many of the latest training rows as ranflow's search takes."""
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.model_selection import GridSearchCV

    values, cut = _series(file)
    scaled = (values - values[:cut].mean()) / values[:cut].std()
    windows = np.lib.stride_tricks.sliding_window_view(scaled, LAGS + 1)
    training = windows[: cut - LAGS][-GRID_ROWS:]
    grid = {"gamma": 0.5 / np.geomspace(0.1, 100, 10) ** 2, "alpha": np.geomspace(1e-6, 100, 10)}
    split = [np.split(np.arange(len(training)), [3 * len(training) // 4])]
    search = GridSearchCV(KernelRidge(kernel="rbf"), grid, cv=split)
    made = search.fit(training[:, :-1], training[:, -1]).predict(windows[cut - LAGS :, :-1])
    pd.Series(made * values[:cut].std() + values[:cut].mean()).to_csv(out)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
