import subprocess
import sys

import numba
import numpy as np
import pytest
import torch
from sklearn.utils.estimator_checks import parametrize_with_checks

from ranflow.errors import InputError
from ranflow.learn import GeneticElmanRegressor
from ranflow.learn.elman import Shape, outputs, without_dead
from ranflow.learn.elman_cpu import compiled_errors
from ranflow.learn.elman_population import raced, torch_errors
from ranflow.learn.genetic import Population

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (1500, 6))
# Three steps of two inputs. Half of the answer is in the first step, which only the state carries.
Y = 5 * np.tanh(2 * X[:, 0]) + 5 * X[:, 5] - 90


def population_of(shape, count):
    rng = np.random.default_rng(1)
    bits = rng.random((count, shape.hidden)) < 0.6
    bits[0], bits[1] = True, False
    return Population(shape.random_genes(count, rng), bits)


@parametrize_with_checks(
    [GeneticElmanRegressor(8, max_layers=1, population=6, generations=2, epochs=15)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_definition_is_torchs_own_recurrent_network():
    """torch has tanh neurons, and sigmoid(a) = (1 + tanh(a / 2)) / 2. Its state of -1 is our 0."""
    shape, x = Shape(2, 5), X.reshape(-1, 3, 2)
    genes = shape.random_genes(1, RNG).astype(float)
    (layer,), output = shape.split(genes)
    forward, bias, backward = np.split(layer[0], [2, 3], axis=1)
    network = torch.nn.RNN(2, 5, batch_first=True).double().requires_grad_(False)
    halved = [forward / 2, backward / 4, bias[:, 0] / 2, backward.sum(axis=1) / 4]
    for weights, values in zip(network.parameters(), halved, strict=True):
        weights[:] = torch.tensor(values)
    state = network(torch.tensor(x), -torch.ones(1, len(x), 5).double())[1][0].numpy()
    made = outputs(shape, genes, np.ones((1, 5)), x.transpose(1, 2, 0))
    np.testing.assert_allclose(made[0], (1 + state) / 2 @ output[0, :-1] + output[0, -1])


@pytest.mark.parametrize(
    ("rows", "steps", "shape"), [(1, 1, Shape(1, 1)), (2100, 4, Shape(14, 16))]
)
@pytest.mark.parametrize("size", [1, 3])
def test_the_fused_kernel_equals_the_torch_definition(rows, steps, shape, size):
    x, y = RNG.uniform(-0.5, 0.5, (rows, steps, shape.inputs)), RNG.normal(size=rows)
    population = population_of(shape, 45)
    population.reals[:] *= size
    plain = torch_errors(shape, x, y, "cpu")(population)
    np.testing.assert_allclose(compiled_errors(shape, x, y)(population), plain, atol=1e-4)


def test_cutting_out_dead_neurons_changes_no_output():
    shape, x = Shape(2, 7), X.reshape(-1, 3, 2).transpose(1, 2, 0)
    one = population_of(shape, 3).take([2])
    smaller, genes = without_dead(shape, one.reals[0], one.bits[0])
    assert smaller.hidden == one.bits.sum() < 7
    made = outputs(smaller, genes[None], np.ones((1, 1)), x)
    np.testing.assert_allclose(made, outputs(shape, one.reals, one.bits, x))


def test_the_winner_of_a_race_has_its_true_error():
    problem, population = (
        (Shape(2, 4), X.reshape(-1, 3, 2), (Y + 90) / 5),
        population_of(Shape(2, 4), 200),
    )
    errors, whole = (
        raced(compiled_errors, *problem)(population),
        compiled_errors(*problem)(population),
    )
    assert errors.min() == pytest.approx(whole[errors.argmin()]) == whole.min()


def test_it_remembers_the_first_step_and_keeps_the_best_number_of_layers():
    model = GeneticElmanRegressor(steps=3, generations=20, epochs=40, random_state=0)
    assert model.fit(X[:1200], Y[:1200]).score(X[1200:], Y[1200:]) > 0.97
    errors = model.validation_rmse_
    assert len(errors) > 1
    assert model.shape_.layers == min(errors, key=errors.get)
    again = GeneticElmanRegressor.from_arrays(model.to_arrays())
    np.testing.assert_array_equal(again.predict(X), model.predict(X))


def test_a_penalty_switches_neurons_off():
    def live(penalty):
        model = GeneticElmanRegressor(
            steps=3, neuron_penalty=penalty, generations=30, random_state=0
        )
        return model.search(X, Y).winner.bits.sum()

    assert live(0.05) < live(0) / 2


def test_a_search_resumes_to_the_same_result_on_any_number_of_threads():
    model, states = GeneticElmanRegressor(steps=3, generations=8, device="cpu", random_state=0), []
    whole = model.search(X, Y, on_generation=states.append)
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    resumed = model.search(X, Y, resume=states[3])
    numba.set_num_threads(threads)
    np.testing.assert_array_equal(resumed.history, whole.history)


def test_the_kernel_is_compiled_once_for_all_runs():
    code = (
        "import numpy as np; from ranflow.learn import elman, elman_cpu as cpu, genetic\n"
        "errors = cpu.compiled_errors(elman.Shape(1, 1), np.ones((1, 1, 1)), np.ones(1))\n"
        "errors(genetic.Population.of_reals(np.ones((1, 5), 'f4')))\n"
        "print(len(cpu._by_job.stats.cache_hits))"
    )
    printed = [subprocess.check_output([sys.executable, "-c", code]) for _ in range(2)]
    assert int(printed[-1]) == 1


def test_a_missing_gpu_is_named():
    with pytest.raises(InputError, match=r"device 'cuda:99'.*Set `device` to auto"):
        GeneticElmanRegressor(device="cuda:99").fit(X, Y)
