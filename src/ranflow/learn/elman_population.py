"""Scores a whole population of one-layer `elman` networks, in the quickest way for the device."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from ranflow.arrays import Floats
from ranflow.learn.devices import torch_device
from ranflow.learn.elman import Shape, live_neurons, outputs
from ranflow.learn.genetic import Errors, Population

TORCH_VALUES = 2**27
# More inputs or neurons than this would not fit in a GPU's registers.
WIDEST_FUSED = 64
HEAT_SHARE, HEAT_UNIT_ROWS = 1 / 16, 256
CONTENDER_SHARE = 0.05

Scorer = Callable[[Shape, Floats, Floats], Errors]
"""Takes `x` as [row, step, input] and `y`, and gives each network's mean absolute error."""


def scorer_on(device: str, shape: Shape) -> Scorer:
    device = torch_device(device)
    if device == "cpu":
        from ranflow.learn.elman_cpu import compiled_errors

        return compiled_errors
    if device.startswith("cuda") and max(shape.inputs, shape.hidden) <= WIDEST_FUSED:
        try:
            return _checked_kernel(device, shape)
        except Exception as error:  # no Triton, no C compiler or an old GPU: each has its own type
            message = f"The search takes plain torch, which is slower, as Triton failed: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    return partial(torch_errors, device=device)


def _checked_kernel(device: str, shape: Shape) -> Scorer:
    """Triton compiles anew for each GPU and shape, so the result first has to match torch's."""
    from ranflow.learn.elman_gpu import fused_errors

    rng = np.random.default_rng(0)
    x, y = rng.uniform(-0.5, 0.5, (1100, 3, shape.inputs)), rng.normal(size=1100)
    some = Population(shape.random_genes(9, rng), rng.random((9, shape.hidden)) < 0.7)
    fused, plain = (scorer(shape, x, y, device)(some) for scorer in (fused_errors, torch_errors))
    np.testing.assert_allclose(fused, plain, atol=1e-4)
    return partial(fused_errors, device=device)


def torch_errors(shape: Shape, x: Floats, y: Floats, device: str) -> Errors:
    inputs = torch.tensor(x.transpose(1, 2, 0), dtype=torch.float32, device=device).contiguous()
    targets = torch.tensor(y, dtype=torch.float32, device=device)
    at_once = max(1, TORCH_VALUES // (len(x) * shape.hidden * len(inputs)))

    def errors(population: Population) -> Floats:
        genes, live = (
            torch.tensor(array, device=device).split(at_once)
            for array in (population.reals, live_neurons(shape, population.bits))
        )
        made = (outputs(shape, *some, inputs, torch) for some in zip(genes, live, strict=True))
        return torch.cat([(one - targets).abs().mean(dim=1) for one in made]).cpu().numpy()

    return errors


def raced(scorer: Scorer, shape: Shape, x: Floats, y: Floats) -> Errors:
    """Scores all on the first rows, which must be a random sample, and only the best on the rest.

    A network that drops out is put behind the contenders by as much as it trailed them. So the
    lowest error of a generation is always a true one.
    """
    count = max(1, int(len(x) * HEAT_SHARE / HEAT_UNIT_ROWS)) * HEAT_UNIT_ROWS
    whole = scorer(shape, x, y)
    if len(x) < 2 * count:
        return whole
    heat = scorer(shape, x[:count], y[:count])

    def errors(population: Population) -> Floats:
        early = heat(population).astype(np.float64)
        ahead = np.argsort(early, kind="stable")[: int(np.ceil(CONTENDER_SHARE * len(early)))]
        final = whole(population.take(ahead))
        early += final.max() - early[ahead].max()
        early[ahead] = final
        return early

    return errors
