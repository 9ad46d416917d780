from functools import partial

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from ranflow.learn import LSSVR, GeneticLSSVR, GridLSSVR, lssvm
from ranflow.learn.genetic import Settings
from ranflow.learn.lssvm_problem import Problem, Solution, winning_pair
from ranflow.learn.lssvm_tuning import GAMMA_RANGE, SIGMA_RANGE, decoded, encoded

RNG = np.random.default_rng(0)
WINDOWS = sliding_window_view(np.sin(lfilter([0.1], [1, -1.5, 0.6], RNG.normal(size=1400)) * 3), 6)
X, Y, LATER_X, LATER_Y = (
    WINDOWS[:1000, :5],
    WINDOWS[:1000, 5],
    WINDOWS[1000:, :5],
    WINDOWS[1000:, 5],
)


def published(x, y, later_x, sigma, gamma):
    scaler = StandardScaler().fit(x)
    x, later_x, ones = scaler.transform(x), scaler.transform(later_x), np.ones((len(x), 1))
    kernel = rbf_kernel(x, gamma=0.5 / sigma**2)
    system = np.block([[0, ones.T], [ones, kernel + np.eye(len(x)) / gamma]])
    bias, *alpha = np.linalg.solve(system, [0, *y])
    return rbf_kernel(later_x, x, gamma=0.5 / sigma**2) @ alpha + bias


@parametrize_with_checks([LSSVR(), GridLSSVR(4), GeneticLSSVR(generations=3)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("sigma", [0.3, 1, 3, 30])
@pytest.mark.parametrize("gamma", [0.1, 100, 1e5])
def test_both_solvers_equal_the_published_system(sigma, gamma):
    dense = published(X, Y, LATER_X, sigma, gamma)
    exact = LSSVR(sigma, gamma, solver="exact").fit(X, Y).predict(LATER_X)
    np.testing.assert_allclose(exact, dense, atol=1e-6)
    fast = LSSVR(sigma, gamma, random_state=0).fit(X, Y).predict(LATER_X)
    assert rmse(LATER_Y, fast) == pytest.approx(rmse(LATER_Y, dense), rel=0.01)


def test_sums_in_chunks_equal_the_published_system(monkeypatch):
    monkeypatch.setattr(lssvm, "LANDMARK_ROWS", 500)
    monkeypatch.setattr(lssvm, "CHUNK_VALUES", 10_000)
    model = LSSVR(3, 100, random_state=0).fit(X, Y + 50)
    assert len(model.solution_.machine.support) < 200
    np.testing.assert_allclose(
        model.predict(LATER_X), published(X, Y + 50, LATER_X, 3, 100), atol=0.01
    )


def test_genomes_span_the_ranges_one_mutation_apart():
    numbers = np.arange(64)
    gray = (numbers ^ numbers >> 1)[:, None] >> np.arange(6)[::-1] & 1
    pairs = decoded(np.column_stack([gray, np.zeros((64, 10))]).astype(bool))
    np.testing.assert_allclose(pairs[:, 0], np.geomspace(*SIGMA_RANGE, 64))
    np.testing.assert_allclose(pairs[:, 1], GAMMA_RANGE[0])
    np.testing.assert_array_equal(encoded(pairs)[:, :6], gray)


def test_the_search_matches_a_grid_and_reports_its_true_error():
    model = GeneticLSSVR(random_state=0).fit(X, Y)
    assert model.error_ <= 1.01 * GridLSSVR(random_state=0).fit(X, Y).error_
    dense = published(X[:750], Y[:750], X[750:], model.sigma_, model.gamma_)
    assert model.error_ == pytest.approx(rmse(Y[750:], dense), rel=0.01)
    assert len(model.search_history_) == 201


def test_the_published_fitness_memorises():
    x, y = X[:200], Y[:200]
    memorised = GeneticLSSVR(fitness="training", random_state=0).fit(x, y)
    ours = GeneticLSSVR(random_state=0).fit(x, y)
    assert rmse(y, memorised.predict(x)) < 0.01 * rmse(y, ours.predict(x))
    assert rmse(LATER_Y, memorised.predict(LATER_X)) > 1.5 * rmse(LATER_Y, ours.predict(LATER_X))


def test_a_resumed_search_and_stored_arrays_give_the_same_model():
    model = GeneticLSSVR(generations=30, mutation=0.05, random_state=1).fit(X, Y)
    problem, states = Problem(X, Y, np.random.RandomState(1)), []
    search = partial(problem.search, 20, Settings(30, 0.25, 0.05, adaptive=False), "validation")
    search(on_generation=states.append)
    stored = problem.solve(*winning_pair(search(resume=states[2]))).to_arrays()
    resumed = Solution.from_arrays(stored)
    np.testing.assert_array_equal(resumed.predict(LATER_X), model.predict(LATER_X))


def test_a_kernel_matrix_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match="up to 20,000 rows"):
        LSSVR(solver="exact").fit(np.zeros((20_001, 1)), np.zeros(20_001))
