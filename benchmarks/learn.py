"""`ranflow.learn` beside scikit-learn and PyGAD."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.linalg import eigvalsh
from sklearn import decomposition
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer, scale

from benchmarks.harness import Result, peak_memory_gb, public, timed
from ranflow.learn import GeneticMLPClassifier, KernelPCA
from ranflow.learn.mlp import Shape, logits

ROWS = 3870
POPULATION, GENERATIONS, HIDDEN, SEEDS = 50, 100, 8, 3


def real_kpis() -> np.ndarray:
    """17 of the Libyana set's daily KPIs, standardised."""
    table = pd.read_excel(
        public("kpi/libyana-zte/aggregated_sites_traffic.xlsx"), engine="calamine"
    )
    return scale(table.iloc[:ROWS, 2:19].to_numpy(float))


def made_up_kpis(rows: int, factors: int = 4) -> np.ndarray:
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, 17))
    return scale(shared + 0.5 * rng.normal(size=(rows, 17)))


def bench_kernel_pca() -> Iterator[Result]:
    for name, x, gamma in [
        ("real KPIs, gamma 0.001", real_kpis(), 0.001),
        ("real KPIs, gamma 1/17", real_kpis(), 1 / 17),
        ("four factors, gamma 1/17", made_up_kpis(ROWS), 1 / 17),
        ("pure noise, gamma 1/17", made_up_kpis(ROWS, 0), 1 / 17),
    ]:
        model = KernelPCA(0.9, gamma=gamma, random_state=0)
        ours, _ = timed(partial(model.fit_transform, x), 2)
        count = model.n_components_
        peer = partial(decomposition.KernelPCA, count, kernel="rbf", gamma=gamma, random_state=0)
        # ARPACK is hopeless at hundreds of components, and the dense solver at tens.
        solvers = ["randomized", "arpack" if count < 300 else "dense"]
        theirs = {
            solver: timed(partial(peer(eigen_solver=solver).fit_transform, x), 2)[0]
            for solver in solvers
        }
        exact = eigvalsh(KernelCenterer().fit_transform(rbf_kernel(x, gamma=gamma)))[::-1]
        gap = exact[:count].sum() / exact.sum() - model.explained_variance_ratio_.sum()
        fastest = min(theirs, key=theirs.get)
        details = {"seconds": ours, "components": count, "points_below_exact": 100 * gap}
        yield Result(f"KPCA, {name}", f"scikit-learn {fastest}", theirs[fastest] / ours, 2, details)


def bench_kernel_pca_memory() -> Iterator[Result]:
    code = (
        "from benchmarks.learn import *\n"
        "KernelPCA(gamma=0.02, random_state=0).fit_transform(made_up_kpis(1_000_000))"
    )
    seconds, peak = timed(partial(peak_memory_gb, code), 1)
    yield Result("KPCA, a million rows", "2 GB", 2 / peak, 1, {"gb": peak, "seconds": seconds})


def bench_genetic_search() -> Iterator[Result]:
    """One network's starting weights, from first populations drawn the same way."""
    import pygad

    kpis = real_kpis()
    x = scale(KernelPCA(gamma=0.001, random_state=0).fit_transform(kpis)).astype(np.float32)
    labels = np.digitize(scale(kpis.sum(axis=1)), [-1, 1])
    shape, targets = Shape(x.shape[1], HIDDEN, 3), np.eye(3, dtype=np.float32)[labels]

    def error(genes: np.ndarray) -> float:
        # Classes along the first axis make NumPy's reductions several times quicker.
        raw = np.ascontiguousarray(logits(shape, genes.astype(np.float32), x).T)
        odds = np.exp(raw - raw.max(axis=0))
        return float(np.square(odds / odds.sum(axis=0) - targets.T).mean())

    def ours(seed: int) -> float:
        model = GeneticMLPClassifier(
            HIDDEN, population=POPULATION, generations=GENERATIONS, random_state=seed
        )
        return error(model.search(x, labels)[HIDDEN].winner.reals[0])

    def theirs(seed: int) -> float:
        search = pygad.GA(
            num_generations=GENERATIONS,
            num_parents_mating=POPULATION // 2,
            fitness_func=lambda _, genes, __: -error(genes),
            initial_population=shape.random_genes(POPULATION, np.random.default_rng(seed)),
            random_seed=seed,
            logger=logging.getLogger("pygad"),
        )
        search.run()
        return -search.last_generation_fitness.max()

    ours(0)  # loads the compiled kernel
    our_s, our_mse = np.mean([timed(partial(ours, seed)) for seed in range(SEEDS)], axis=0)
    peer_s, peer_mse = np.mean([timed(partial(theirs, seed), 1) for seed in range(SEEDS)], axis=0)
    details = {"seconds": our_s, "mse": our_mse, "peer_seconds": peer_s, "peer_mse": peer_mse}
    yield Result("GA search", "PyGAD", peer_s / our_s, 20, details)
