import numba
import numpy as np
import pytest
import torch
from sklearn.datasets import make_moons
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from ranflow.learn import GeneticMLPClassifier, KernelPCA
from ranflow.learn.genetic import Population
from ranflow.learn.mlp import Shape, logits
from ranflow.learn.mlp_population import mean_squared_errors

X, Y = make_moons(600, noise=0.15, random_state=0)


@parametrize_with_checks([GeneticMLPClassifier(4, population=6, generations=3, epochs=30)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("rows", "shape"), [(1, Shape(1, 1, 2)), (700, Shape(7, 9, 3))])
@pytest.mark.parametrize("size", [1, 30])
def test_the_fused_kernel_equals_the_torch_definition(rows, shape, size):
    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=(rows, shape.inputs)), rng.integers(shape.outputs, size=rows)
    genes = shape.random_genes(12, rng) * np.float32(size)
    targets = torch.eye(shape.outputs)[labels]
    plain = [
        (logits(shape, one, torch.tensor(x), torch).softmax(1) - targets).square().mean()
        for one in torch.tensor(genes).double()
    ]
    fused = mean_squared_errors(shape, x, labels)(Population.of_reals(genes))
    np.testing.assert_allclose(fused, plain, atol=1e-4)


def test_learns_a_curved_boundary_in_a_pipeline():
    network = GeneticMLPClassifier(generations=10, epochs=60, random_state=0)
    model = make_pipeline(KernelPCA(gamma=0.01, variance=0.99, random_state=0), network)
    assert model.fit(X[:400], Y[:400]).score(X[400:], Y[400:]) > 0.96
    assert list(network.validation_loss_) == list(range(3, 13))
    assert network.hidden_ == min(network.validation_loss_, key=network.validation_loss_.get)


def test_back_propagation_starts_where_the_search_ended():
    model = GeneticMLPClassifier(5, random_state=0).fit(X, Y)
    plain = GeneticMLPClassifier(5, generations=0, random_state=0).fit(X, Y)
    assert model.mse_by_epoch_[0] == pytest.approx(model.search_history_[-1, 0], abs=1e-4)
    assert model.mse_by_epoch_[0] < plain.mse_by_epoch_[0] / 2


def test_stops_at_the_target_error():
    errors = (
        GeneticMLPClassifier(5, generations=0, target_mse=0.03, random_state=0)
        .fit(X, Y)
        .mse_by_epoch_
    )
    assert errors[-1] <= 0.03 < errors[1:-1].min()


def test_one_seed_gives_one_result_on_any_number_of_threads():
    genes = []
    for threads in (1, numba.config.NUMBA_NUM_THREADS):
        numba.set_num_threads(threads)
        genes.append(GeneticMLPClassifier(5, epochs=20, random_state=3).fit(X, Y).genes_)
    np.testing.assert_array_equal(*genes)


def test_a_stored_search_and_stored_arrays_give_the_same_model():
    model = GeneticMLPClassifier(generations=5, epochs=5, random_state=0)
    whole = model.fit(X, Y).predict_proba(X)
    in_steps = model.fit(X, Y, searches=model.search(X, Y))
    restored = GeneticMLPClassifier.from_arrays(in_steps.to_arrays())
    np.testing.assert_array_equal(restored.predict_proba(X), whole)
