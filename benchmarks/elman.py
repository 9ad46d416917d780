"""The Elman search beside batched torch and PyGAD, on the district's fourteen inputs."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import minmax_scale, scale

from benchmarks.harness import NoDataError, Result, timed
from benchmarks.rsrp_accuracy import district_division
from ranflow.learn import genetic
from ranflow.learn.dense import fit_network, network_output
from ranflow.learn.elman import Shape
from ranflow.learn.genetic import Errors, Population, Settings, evolve
from ranflow.rsrp.feature_sets import STEPS, elman_sequences
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.published import BP_LAYERS, elman_network

SHAPE, POPULATION, ROWS, VALIDATION_ROWS = Shape(14, 8), 600, 8192, 2048
GENERATIONS, SEEDS = 25, 3
GPU_ROWS, DISTRICT_ROWS = 430_000, 2_000_000
# The networks and rows that the peer may take at once. It gets whichever is quickest.
PIECES = {
    "cpu": [(8, 2048), (16, 1024), (16, 4096), (60, 256), (60, 1024), (200, 256), (600, 256)],
    "cuda": [(8, 65_536), (60, 16_384), (60, GPU_ROWS), (600, 2048), (600, 16_384), (600, 65_536)],
}


def gpu_name() -> str:
    import torch

    if not torch.cuda.is_available():
        raise NoDataError("torch finds no GPU")
    return torch.cuda.get_device_name()


def first_population(seed: int) -> Population:
    return Population.of_reals(SHAPE.random_genes(POPULATION, np.random.default_rng(seed)))


def sequences(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """[row, step, input] from -0.5 to 0.5, and the standardised RSRP, in random order."""
    division = district_division("row", 2 * rows)
    links = division.training.sample(rows, random_state=0)
    x = minmax_scale(elman_sequences(links, division.ground).reshape(-1, SHAPE.inputs), (-0.5, 0.5))
    return x.reshape(rows, STEPS, -1), scale(links["rsrp_dbm"].to_numpy(float)).astype(np.float32)


def batched_torch(x: np.ndarray, y: np.ndarray, device: str, networks: int, rows: int) -> Errors:
    """One product for all the inputs, in place, and in pieces that suit the cache."""
    import torch

    ones = np.ones((len(x), STEPS, 1), np.float32)
    inputs = torch.tensor(np.concatenate([x, ones], axis=2).transpose(1, 2, 0), device=device)
    pieces = [one.contiguous() for one in inputs.split(rows, dim=2)]
    targets = torch.tensor(y, device=device).split(rows)

    @torch.inference_mode()
    def errors(population: Population) -> np.ndarray:
        sums = []
        for genes in torch.tensor(population.reals, device=device).split(networks):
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
        return torch.cat(sums).cpu().numpy() / len(y)

    return errors


def every_torch(x: np.ndarray, y: np.ndarray, device: str) -> list[Errors]:
    return [batched_torch(x, y, device, *size) for size in PIECES[device]]


def _scoring(where: str, x: np.ndarray, y: np.ndarray, device: str, target: float) -> Result:
    """The contestants take turns, because a virtual machine's speed wanders by a factor of two."""
    from ranflow.learn.elman_population import scorer_on

    scorers = [scorer_on(device, SHAPE)(SHAPE, x, y), *every_torch(x, y, device)]
    works = [partial(errors, first_population(0)) for errors in scorers]
    our_s, *peer_s = np.min([[timed(work, 1)[0] for work in works] for _ in range(5)], axis=0)
    details = {"seconds": our_s, "peer_seconds": min(peer_s)}
    details["largest_difference"] = np.abs(works[0]() - works[1]()).max()
    name = f"Scoring 600 Elman networks, {where}"
    return Result(name, "batched torch", min(peer_s) / our_s, target, details)


def bench_scoring() -> Iterator[Result]:
    import numba
    import torch

    x, y = sequences(ROWS)
    for where, threads in {"one thread": 1, "all threads": numba.config.NUMBA_NUM_THREADS}.items():
        numba.set_num_threads(threads)
        torch.set_num_threads(threads)
        yield _scoring(where, x, y, "cpu", 1.5)


def bench_gpu_scoring() -> Iterator[Result]:
    yield _scoring(gpu_name(), *sequences(GPU_ROWS), "cuda", 5)


def bench_search() -> Iterator[Result]:
    """Eight live neurons. Each peer runs 25 generations, and ours until it validates as well."""
    import pygad

    from ranflow.learn.elman_cpu import compiled_errors
    from ranflow.learn.elman_population import raced

    x, y = sequences(ROWS + VALIDATION_ROWS)
    validate = compiled_errors(SHAPE, x[ROWS:], y[ROWS:])
    peers, settings = every_torch(x[:ROWS], y[:ROWS], "cpu"), Settings(GENERATIONS, 0.35, 0.09)
    in_torch = min(peers, key=lambda errors: timed(partial(errors, first_population(0)), 2)[0])

    def torch_ga(seed: int) -> float:
        search = evolve(in_torch, first_population(seed), settings, seed, validate=validate)
        return search.history[:, 2].min()

    def with_pygad(seed: int) -> float:
        search = pygad.GA(
            num_generations=GENERATIONS,
            num_parents_mating=POPULATION // 2,
            fitness_func=lambda _, genes, __: -in_torch(Population.of_reals(genes.astype("f4"))),
            fitness_batch_size=POPULATION,
            initial_population=first_population(seed).reals,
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
        search = evolve(errors, first_population(seed), Settings(0), seed, validate=validate)
        while search.history[:, 2].min() > goal and search.generation < 2000:
            further = Settings(search.generation + 1, settings.crossover, settings.mutation)
            search = evolve(errors, search, further, seed, validate=validate)
        return search.generation

    def in_turn(peer: Callable[[int], float], seed: int) -> tuple[float, float, int]:
        peer_s, goal = timed(partial(peer, seed), 1)
        return peer_s, *timed(partial(ours, seed, goal), 1)

    ours(0, np.inf)  # loads the compiled kernel
    for peer, work, target in [("a torch GA", torch_ga, 5), ("PyGAD", with_pygad, 20)]:
        peer_s, our_s, generations = np.transpose([in_turn(work, seed) for seed in range(SEEDS)])
        details = {
            "seconds": our_s.mean(),
            "peer_seconds": peer_s.mean(),
            "generations": generations.tolist(),
        }
        yield Result(
            f"Elman search against {peer}", peer, peer_s.sum() / our_s.sum(), target, details
        )


def _published_search(where: str, device: str, most_rows: int, scored_rows: int) -> Result:
    """600 networks for 1,000 generations."""
    division = district_division("row", most_rows)
    params = RsrpParams(preset="published", device=device, search={"rows": scored_rows})
    network = elman_network("improved_ga_elman", params.with_preset(), 0)
    x, y = elman_sequences(division.training, division.ground), division.training["rsrp_dbm"]
    clone(network).set_params(generations=1).search(x[:ROWS], y[:ROWS])  # loads the kernel
    breed, breeding_s = genetic._breed, []

    def timed_breed(*arguments: object) -> object:
        seconds, bred = timed(partial(breed, *arguments), 1)
        breeding_s.append(seconds)
        return bred

    with patch.object(genetic, "_breed", timed_breed):
        seconds, search = timed(partial(network.search, x, y), 1)
    first_db, last_db = search.history[[0, -1], 2] * network.y_scale_
    details = {"seconds": seconds, "operators_seconds": sum(breeding_s), "rows": len(x)}
    details |= {"validation_mae_db": [first_db, last_db], "live_neurons": search.winner.bits.sum()}
    name = f"The published Elman search, {where}"
    return Result(name, "its first generation", first_db / last_db, None, details)


def bench_published_search() -> Iterator[Result]:
    yield _published_search("16,384 rows", "cpu", 50_000, 2 * ROWS)


def bench_gpu_search() -> Iterator[Result]:
    yield _published_search(f"16,384 rows, {gpu_name()}", "cuda", 50_000, 2 * ROWS)
    yield _published_search(f"every row, {gpu_name()}", "cuda", DISTRICT_ROWS, DISTRICT_ROWS)


def bench_gpu_training() -> Iterator[Result]:
    """Ten epochs on 100,000 rows. Each error is a share of the RSRP's variance."""
    gpu, (x, y) = gpu_name(), sequences(100_000)
    flat, last = x.reshape(len(x), -1), scale(x[:, -1])

    def elman(device: str) -> np.ndarray:
        network = elman_network("elman", RsrpParams(device=device), 0)
        return network.fit(flat, y).predict(flat)

    def bp(device: str) -> np.ndarray:
        weights = fit_network(last, y, BP_LAYERS, epochs=10, batch=4000, seed=0, device=device)
        return network_output(weights, last)

    for name, work in {"Elman": elman, "BP": bp}.items():
        (gpu_s, ours), (cpu_s, theirs) = (timed(partial(work, one), 2) for one in ("cuda", "cpu"))
        details = {"seconds": gpu_s, "peer_seconds": cpu_s}
        details |= {"mse": np.mean((ours - y) ** 2), "peer_mse": np.mean((theirs - y) ** 2)}
        yield Result(f"Training the {name} network, {gpu}", "the CPU", cpu_s / gpu_s, None, details)
