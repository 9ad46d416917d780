"""The POI track as an engineer would write it on the same stack, without ranflow.

It reads only the columns that it needs, with pandas' quickest engine; imports a library only in the
step that uses it; and keeps the training window in a file of its own, so that a new week does not
retrain. It does less than ranflow: one file layout, no causes, no baselines and no report.
"""

import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

TRAINING_WEEKS, VALIDATION_WEEKS, SEARCH_ROWS = 12, 3, 4096
TASKS = ("grade", "next_grade")
PROCEDURES = ("rrc", "erab", "volte", "intra_ho", "inter_ho", "srvcc")
PARTS = {f"{name}_succ": f"{name}_att" for name in PROCEDURES} | {
    "dl_prb_used": "dl_prb_avail",
    "ul_prb_used": "ul_prb_avail",
    "cqi_good": "cqi_reports",
}
COUNTERS = [
    *PARTS,
    *PARTS.values(),
    *("context_succ", "erab_drops", "volte_drops", "context_drops", "rrc_reest_att"),
    *(f"{way}_{name}" for way in ("dl", "ul") for name in ("bits", "last_tti_bits", "ms")),
]
HIGH = {name: f"{name}_succ / {name}_att" for name in PROCEDURES} | {
    "access": "rrc_succ / rrc_att * erab_succ / erab_att",
    "dl_throughput": "(dl_bits - dl_last_tti_bits) / dl_ms",
    "ul_throughput": "(ul_bits - ul_last_tti_bits) / ul_ms",
    "good_cqi": "cqi_good / cqi_reports",
    "coverage": "covered / samples",
}
LOW = {
    "erab_drop": "erab_drops / erab_succ",
    "radio_drop": "context_drops / context_succ",
    "volte_drop": "volte_drops / volte_succ",
    "reestablishment": "rrc_reest_att / (rrc_reest_att + rrc_att)",
    "dl_prb_use": "dl_prb_used / dl_prb_avail",
    "ul_prb_use": "ul_prb_used / ul_prb_avail",
}
KPIS = [*HIGH, *LOW]


def validate():
    import great_expectations as gx
    from great_expectations import expectations as rules

    source = gx.get_context(mode="ephemeral").data_sources.add_pandas("raw")

    def write_good_rows(name, rows, expectations):
        expectations += [
            rules.ExpectColumnValuesToNotBeNull(column=one) for one in ("time", "cell")
        ]
        batches = source.add_dataframe_asset(name).add_batch_definition_whole_dataframe("all")
        results = batches.get_batch({"dataframe": rows}).validate(
            gx.ExpectationSuite(name, expectations), result_format="COMPLETE"
        )
        bad = [at for one in results.results for at in one.result["unexpected_index_list"]]
        (rows.drop(index=bad) if bad else rows).to_parquet(f"{name}.parquet")

    def read_all(pattern, read, **options):
        files = sorted(Path("data/raw").glob(pattern))
        return pd.concat([read(file, **options) for file in files], ignore_index=True)

    between, above = (
        rules.ExpectColumnValuesToBeBetween,
        rules.ExpectColumnPairValuesAToBeGreaterThanB,
    )
    write_good_rows(
        "counters",
        read_all(
            "kpi/*.csv", pd.read_csv, engine="pyarrow", usecols=["time", "cell", *COUNTERS]
        ).drop_duplicates(["time", "cell"]),
        [between(column=name, min_value=0) for name in COUNTERS]
        + [above(column_A=whole, column_B=part, or_equal=True) for part, whole in PARTS.items()],
    )
    limits = {"longitude": (-180, 180), "latitude": (-90, 90), "rsrp_dbm": (-156, -31)}
    write_good_rows(
        "samples",
        read_all("mdt/*.parquet", pd.read_parquet, columns=["time", "cell", *limits]),
        [
            between(column=name, min_value=low, max_value=high)
            for name, (low, high) in limits.items()
        ],
    )


def features():
    import geopandas

    def by_week(name):
        rows = pd.read_parquet(f"{name}.parquet")
        return rows.assign(week=rows.pop("time").dt.to_period("W").dt.start_time)

    sums = by_week("counters").groupby(["week", "cell"]).sum()
    samples = by_week("samples")
    points = geopandas.points_from_xy(samples.pop("longitude"), samples.pop("latitude"), crs=4326)
    places = geopandas.read_file("data/raw/places/places.geojson", columns=["poi"])
    inside = geopandas.GeoDataFrame(samples, geometry=points).sjoin(places)
    members = (
        inside.assign(samples=1, covered=inside["rsrp_dbm"] >= -110)
        .groupby(["week", "cell", "poi"])[["samples", "covered"]]
        .sum()
    )
    pairs = members.index.droplevel("poi")
    weights = members["samples"] / samples.groupby(["week", "cell"]).size()[pairs].to_numpy()
    members[COUNTERS] = sums.loc[pairs, COUNTERS].mul(weights.to_numpy(), axis=0).to_numpy()
    totals = members.groupby(["week", "poi"]).sum()
    rows = pd.DataFrame({name: totals.eval(text) for name, text in (HIGH | LOW).items()})

    window = rows.index.unique("week")[:TRAINING_WEEKS]
    rows = ((rows - rows.loc[window].mean()) / rows.loc[window].std()).fillna(0)
    score = rows[list(HIGH)].sum(axis=1) - rows[list(LOW)].sum(axis=1)
    rows["score"] = (score - score[window].mean()) / score[window].std()
    rows["grade"] = np.digitize(rows["score"], [-1, 1])
    rows.to_parquet("features.parquet")
    training = rows.loc[window]
    training["next_grade"] = training.groupby("poi")["grade"].shift(-1)
    training.to_parquet("training.parquet")


def reduce():
    from sklearn.decomposition import KernelPCA

    kpis = pd.read_parquet("training.parquet")[KPIS]
    reducer = KernelPCA(len(KPIS), kernel="rbf", gamma=0.005, eigen_solver="arpack", random_state=0)
    joblib.dump(reducer.fit(kpis), "reducer.joblib")


def examples(task):
    rows = pd.read_parquet("training.parquet").dropna(subset=task)
    weeks = rows.index.get_level_values("week")
    late = weeks.isin(weeks.unique()[-VALIDATION_WEEKS:])
    components = joblib.load("reducer.joblib").transform(rows[KPIS])
    return components, rows[task].to_numpy(int), late


def layers(genes, inputs, hidden):
    first, second = np.split(genes, [(inputs + 1) * hidden])
    return first.reshape(inputs + 1, hidden), second.reshape(hidden + 1, 3)


def best_start(x, targets, hidden):
    import pygad
    from scipy.special import softmax

    def fitness(_ga, genes, _number):
        first, second = layers(genes, x.shape[1], hidden)
        logits = np.tanh(x @ first[:-1] + first[-1]) @ second[:-1] + second[-1]
        return -np.mean((softmax(logits, axis=1) - targets) ** 2)

    genes = (x.shape[1] + 1) * hidden + (hidden + 1) * 3
    ga = pygad.GA(100, 25, fitness, sol_per_pop=50, num_genes=genes, random_seed=0)
    ga.run()
    return ga.best_solution(ga.last_generation_fitness)[0]


def search():
    starts = {}
    for task in TASKS:
        x, labels, late = examples(task)
        x, targets = x[~late][:SEARCH_ROWS], np.eye(3)[labels[~late][:SEARCH_ROWS]]
        least = round((x.shape[1] + 3) ** 0.5) + 1
        starts[task] = {size: best_start(x, targets, size) for size in range(least, least + 10)}
    joblib.dump(starts, "genes.joblib")


def trained(genes, hidden, x, labels):
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier([hidden], "tanh", solver="lbfgs", max_iter=1, warm_start=True)
    network.fit(x, labels)  # which makes room for the weights
    both = layers(genes, x.shape[1], hidden)
    network.coefs_, network.intercepts_ = [one[:-1] for one in both], [one[-1] for one in both]
    return network.set_params(max_iter=200).fit(x, labels)


def train():
    networks = {}
    for task, starts in joblib.load("genes.joblib").items():
        x, labels, late = examples(task)
        scores = {
            size: trained(genes, size, x[~late], labels[~late]).score(x[late], labels[late])
            for size, genes in starts.items()
        }
        best = max(scores, key=scores.get)
        networks[task] = trained(starts[best], best, x, labels)
    joblib.dump(networks, "networks.joblib")


def predict():
    rows = pd.read_parquet("features.parquet")
    components = joblib.load("reducer.joblib").transform(rows[KPIS])
    forecasts = joblib.load("networks.joblib")["next_grade"].predict_proba(components)
    rows.assign(p_low=forecasts[:, 0]).to_csv("grades.csv")


def drift():
    from evidently import Report
    from evidently.presets import DataDriftPreset

    rows = pd.read_csv("grades.csv", index_col="week")[[*KPIS, "score", "p_low"]]
    weeks = rows.index.unique()
    reference = rows.loc[weeks[:TRAINING_WEEKS]].reset_index(drop=True)
    Path("drift").mkdir()
    for week in weeks[TRAINING_WEEKS:]:
        snapshot = Report([DataDriftPreset()]).run(rows.loc[week].reset_index(drop=True), reference)
        snapshot.save_html(f"drift/{week}.html")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
