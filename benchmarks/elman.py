"""The Elman search beside batched torch and PyGAD, on the district's fourteen inputs."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.preprocessing import minmax_scale, scale

from benchmarks.harness import Result, timed
from benchmarks.rsrp_accuracy import district_division
from ranflow.learn.elman import Shape
from ranflow.learn.genetic import Errors, Population, Search, Settings, evolve
from ranflow.rsrp.feature_sets import STEPS, elman_sequences
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.published import elman_network

SHAPE, POPULATION, ROWS, VALIDATION_ROWS = Shape(14, 8), 600, 8192, 2048
GENERATIONS, SEEDS = 25, 3


def sequences(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """[row, step, input] from -0.5 to 0.5, and the standardised RSRP, in random order."""
    division = district_division("row", 2 * rows)
    links = division.training.sample(rows, random_state=0)
    x = minmax_scale(elman_sequences(links, division.ground).reshape(-1, SHAPE.inputs), (-0.5, 0.5))
    return x.reshape(rows, STEPS, -1), scale(links["rsrp_dbm"].to_numpy(float)).astype(np.float32)


def batched_torch(x: np.ndarray, y: np.ndarray, networks: int, rows: int) -> Errors:
    """One product for all the inputs, in place, and in pieces that suit the cache."""
    import torch

    ones = np.ones((len(x), STEPS, 1), np.float32)
    inputs = torch.tensor(np.concatenate([x, ones], axis=2).transpose(1, 2, 0))
    pieces = [one.contiguous() for one in inputs.split(rows, dim=2)]
    targets = torch.tensor(y).split(rows)

    @torch.inference_mode()
    def errors(population: Population) -> np.ndarray:
        sums = []
        for genes in torch.tensor(population.reals).split(networks):
            (layer,), output = SHAPE.split(genes)
            forward = layer[..., : SHAPE.inputs + 1].reshape(-1, SHAPE.inputs + 1)
            backward, total = layer[..., SHAPE.inputs + 1 :].contiguous(), 0
            for piece, target in zip(pieces, targets, strict=True):
                state = None
                for below in piece:
                    drive = (forward @ below).view(len(genes), SHAPE.hidden, -1)
                    state = (drive if state is None else drive.baddbmm_(backward, state)).sigmoid_()
                made = torch.baddbmm(output[:, None, -1:], output[:, None, :-1], state)[:, 0]
                total += made.sub_(target).abs_().sum(dim=1)
            sums.append(total)
        return torch.cat(sums).numpy() / len(y)

    return errors


def fastest_torch(x: np.ndarray, y: np.ndarray) -> Errors:
    population = Population.of_reals(SHAPE.random_genes(POPULATION, np.random.default_rng(0)))
    sizes = [(8, 2048), (16, 1024), (16, 4096), (60, 256), (60, 1024), (200, 256), (600, 256)]
    scorers = [batched_torch(x, y, *size) for size in sizes]
    return min(scorers, key=lambda errors: timed(partial(errors, population), 2)[0])


def bench_scoring() -> Iterator[Result]:
    from ranflow.learn.elman_population import compiled_errors

    x, y = sequences(ROWS)
    population = Population.of_reals(SHAPE.random_genes(POPULATION, np.random.default_rng(0)))
    our_s, ours = timed(partial(compiled_errors(SHAPE, x, y), population), 5)
    peer_s, theirs = timed(partial(fastest_torch(x, y), population), 5)
    details = {"million_steps_per_s": POPULATION * ROWS * STEPS / our_s / 1e6}
    details["largest_difference"] = np.abs(ours - theirs).max()
    yield Result("Scoring 600 Elman networks", "batched torch", peer_s / our_s, 1.5, details)


def bench_search() -> Iterator[Result]:
    """Eight live neurons. Each peer runs 25 generations, and ours until it validates as well."""
    import pygad

    from ranflow.learn.elman_population import compiled_errors, raced

    x, y = sequences(ROWS + VALIDATION_ROWS)
    validate = compiled_errors(SHAPE, x[ROWS:], y[ROWS:])
    in_torch, settings = fastest_torch(x[:ROWS], y[:ROWS]), Settings(GENERATIONS, 0.35, 0.09)

    def first(seed: int) -> Population:
        return Population.of_reals(SHAPE.random_genes(POPULATION, np.random.default_rng(seed)))

    def torch_ga(seed: int) -> float:
        return evolve(in_torch, first(seed), settings, seed, validate=validate).history[:, 2].min()

    def with_pygad(seed: int) -> float:
        search = pygad.GA(
            num_generations=GENERATIONS,
            num_parents_mating=POPULATION // 2,
            fitness_func=lambda _, genes, __: -in_torch(Population.of_reals(genes.astype("f4"))),
            fitness_batch_size=POPULATION,
            initial_population=first(seed).reals,
            crossover_probability=settings.crossover,
            mutation_probability=settings.mutation,
            random_seed=seed,
            logger=logging.getLogger("pygad"),
        )
        search.run()
        best = search.population[search.last_generation_fitness.argmax()]
        return validate(Population.of_reals(best[None].astype("f4")))[0]

    def ours(seed: int, goal: float) -> int:
        errors = raced(compiled_errors, SHAPE, x[:ROWS], y[:ROWS])
        search: Search = evolve(errors, first(seed), Settings(0), seed, validate=validate)
        while search.history[:, 2].min() > goal and search.generation < 2000:
            further = Settings(search.generation + 1, settings.crossover, settings.mutation)
            search = evolve(errors, search, further, seed, validate=validate)
        return search.generation

    ours(0, np.inf)  # loads the compiled kernel
    for peer, work, target in [("a torch GA", torch_ga, 5), ("PyGAD", with_pygad, 20)]:
        peer_s, goals = np.transpose([timed(partial(work, seed), 1) for seed in range(SEEDS)])
        runs = [timed(partial(ours, seed, goal), 1) for seed, goal in enumerate(goals)]
        our_s, generations = np.transpose(runs)
        details = {
            "seconds": our_s.mean(),
            "peer_seconds": peer_s.mean(),
            "generations": generations,
        }
        yield Result(
            f"Elman search against {peer}", peer, peer_s.sum() / our_s.sum(), target, details
        )


def bench_published_search() -> Iterator[Result]:
    """600 networks for 1,000 generations, scored on 16,384 random rows of the district."""
    division = district_division("row", 50_000)
    params = RsrpParams(preset="published", search={"rows": 2 * ROWS}).with_preset()
    network = elman_network("improved_ga_elman", params, 0)
    x = elman_sequences(division.training, division.ground)
    seconds, search = timed(partial(network.search, x, division.training["rsrp_dbm"]), 1)
    first_db, last_db = search.history[[0, -1], 2] * network.y_scale_
    details = {"seconds": seconds, "validation_mae_db": [first_db, last_db]}
    details["live_neurons"] = search.winner.bits.sum()
    yield Result(
        "The published Elman search", "its first generation", first_db / last_db, None, details
    )
