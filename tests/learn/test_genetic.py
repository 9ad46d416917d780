import numpy as np
import pytest

from ranflow.learn.genetic import Population, Search, Settings, evolve, rate_shares
from ranflow.pipeline.store import pack, unpack


def mixed(seed=0, size=40):
    rng = np.random.default_rng(seed)
    return Population(rng.uniform(-3, 3, (size, 5)), rng.random((size, 20)) < 0.5)


def distance_from_ones(population):
    return np.square(population.reals - 1).sum(axis=1) + (~population.bits).sum(axis=1)


@pytest.mark.parametrize("adaptive", [True, False])
def test_finds_the_optimum_in_both_kinds_of_gene(adaptive):
    search = evolve(distance_from_ones, mixed(), Settings(200, mutation=0.04, adaptive=adaptive), 0)
    assert search.winner.bits.all()
    np.testing.assert_allclose(search.winner.reals, 1, atol=0.05)


def test_the_best_always_survives_and_errors_stay_true():
    search = evolve(distance_from_ones, mixed(), Settings(30, mutation=1.0), 0)
    assert len(search.history) == 31
    assert (np.diff(search.history[:, 0]) <= 0).all()
    np.testing.assert_array_equal(search.errors, distance_from_ones(search.population))
    assert search.history[-1, 1] == pytest.approx(search.errors.mean())


def test_an_unchanged_genome_is_not_scored_again():
    scored = []

    def counting(population):
        scored.append(len(population))
        return distance_from_ones(population)

    evolve(counting, mixed(), Settings(10, crossover=0, mutation=0), 0)
    assert scored == [40]


def test_resumes_from_any_checkpoint_to_the_same_result():
    states, settings = [], Settings(20)
    whole = evolve(distance_from_ones, mixed(), settings, 7, on_generation=states.append)
    for state in states[::6]:
        saved = Search.from_arrays(unpack(pack({"search": state.to_arrays()}))["search"])
        resumed = evolve(distance_from_ones, saved, settings, 7)
        np.testing.assert_equal(resumed.to_arrays(), whole.to_arrays())


def test_stops_at_the_target_error():
    search = evolve(distance_from_ones, mixed(), Settings(500, target_error=5), 0)
    assert search.history[-1, 0] <= 5 < search.history[-2, 0]


def test_stops_when_validation_stalls_and_keeps_its_best():
    def elsewhere(population):
        return np.abs(distance_from_ones(population) - 8)

    search = evolve(distance_from_ones, mixed(), Settings(500, patience=5), 0, validate=elsewhere)
    assert search.generation == search.history[:, 2].argmin() + 5
    assert elsewhere(search.winner)[0] == search.history[:, 2].min()


def test_rates_follow_srinivas_and_patnaik_above_the_floor():
    # Best 0 and mean 4: the share is error / 4, at least 0.25 and at most 1.
    np.testing.assert_allclose(rate_shares(np.array([0, 2, 3, 11.0])), [0.25, 0.5, 0.75, 1])


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize("chance", [0.02, 0.2, 1])
def test_each_gene_mutates_with_the_chance_given(size, chance):
    start = Population(np.zeros((size, 200)), np.zeros((size, 200), dtype=bool))
    settings = Settings(1, crossover=0, mutation=chance)
    children = evolve(lambda some: np.zeros(len(some)), start, settings, 0).population
    for genes in (children.reals, children.bits):
        mutated = genes[1:] != 0
        four_sigma = 4 * np.sqrt(chance * (1 - chance) / mutated.size)
        assert mutated.mean() == pytest.approx(chance, abs=four_sigma)
        assert mutated[:, [0, -1]].any(axis=0).all()


def test_an_individual_that_cannot_be_scored_never_wins():
    def partly(population):
        return np.where(population.reals[:, 0] > 0, np.nan, distance_from_ones(population))

    assert evolve(partly, mixed(), Settings(30), 0).winner.reals[0, 0] <= 0
