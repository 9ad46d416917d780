"""Every path of `learn` that takes a device, against the same work on a CPU."""

import sys

import numpy as np
import pytest
import torch

from ranflow.learn import GeneticElmanRegressor, alexnet, polar_net
from ranflow.learn.dense import fit_network, network_output
from ranflow.learn.descent import Schedule, descend
from ranflow.learn.elman import Shape
from ranflow.learn.elman_population import scorer_on, torch_errors
from ranflow.learn.genetic import Population

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


def scoring_case(rows, steps, shape, size=1):
    rng = np.random.default_rng(0)
    problem = shape, rng.uniform(-0.5, 0.5, (rows, steps, shape.inputs)), rng.normal(size=rows)
    bits = rng.random((45, shape.hidden)) < 0.6
    bits[0], bits[1] = True, False
    population = Population(size * shape.random_genes(len(bits), rng), bits)
    return problem, population, torch_errors(*problem, "cpu")(population)


@pytest.mark.parametrize(
    ("rows", "steps", "shape"),
    [(1, 1, Shape(1, 1)), (1, 4, Shape(14, 8)), (2500, 4, Shape(14, 16)), (300, 9, Shape(33, 37))],
)
@pytest.mark.parametrize("size", [1, 3])
def test_the_fused_kernel_equals_the_torch_definition(rows, steps, shape, size):
    pytest.importorskip("triton")
    from ranflow.learn.elman_gpu import fused_errors

    problem, population, plain = scoring_case(rows, steps, shape, size)
    assert scorer_on("auto", shape).func is fused_errors
    np.testing.assert_allclose(fused_errors(*problem, "cuda")(population), plain, atol=1e-4)


def test_without_triton_the_search_takes_plain_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "triton", None)
    monkeypatch.delitem(sys.modules, "ranflow.learn.elman_gpu", raising=False)
    problem, population, plain = scoring_case(300, 2, Shape(3, 4))
    with pytest.warns(RuntimeWarning, match="plain torch"):
        scorer = scorer_on("auto", problem[0])
    np.testing.assert_allclose(scorer(*problem)(population), plain, atol=1e-5)


def test_an_elman_network_repeats_and_predicts_from_its_arrays():
    x = np.random.default_rng(0).uniform(-1, 1, (1500, 6))
    y = np.tanh(2 * x[:, 0]) + x[:, 5]
    model = GeneticElmanRegressor(steps=3, generations=20, epochs=40, random_state=0)
    first, second = (model.fit(x[:1200], y[:1200]).to_arrays() for _ in range(2))
    np.testing.assert_equal(first, second)
    assert GeneticElmanRegressor.from_arrays(first).score(x[1200:], y[1200:]) > 0.97


def test_a_dense_network_trains_as_on_a_cpu():
    x = np.random.default_rng(0).normal(size=(1003, 5))
    schedule = {"epochs": 3, "batch": 100, "seed": 0}
    gpu, cpu = (fit_network(x, x[:, 0], (16, 8), **schedule, device=one) for one in ("cuda", "cpu"))
    np.testing.assert_allclose(network_output(gpu, x), network_output(cpu, x), atol=1e-4)


def test_the_polar_network_trains_as_on_a_cpu():
    rng = np.random.default_rng(0)
    data = [rng.random((21, 12, 5, 4)), rng.random((21, 12))]
    start, schedule = polar_net.first_weights(3, 12, rng), Schedule(3, 8, 0.02, decay=0.1)

    def loss(weights, samples, targets):
        return (polar_net.outputs(weights, samples, torch) - targets).square().mean()

    gpu, cpu = (descend(start, loss, data, schedule, 0, device) for device in ("cuda", "cpu"))
    made = [polar_net.outputs(weights, data[0]) for weights in (gpu, cpu)]
    np.testing.assert_allclose(*made, rtol=1e-3)


def test_alexnet_repeats_and_predicts_as_on_a_cpu():
    rng = np.random.default_rng(0)
    images, targets = rng.normal(size=(64, 4, 161, 161)).astype("f4"), np.full(64, 5.0)
    start, batches = alexnet.first_weights(images, rng), [(images, targets)] * 20
    first, second = (alexnet.trained(start, batches, 1e-4, 0, "cuda") for _ in range(2))
    np.testing.assert_equal(first, second)
    gpu, cpu = (alexnet.predict(first, [images], device) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(gpu, cpu, rtol=1e-4)
    assert np.abs(cpu - 5).mean() < np.abs(alexnet.predict(start, [images]) - 5).mean() / 2
