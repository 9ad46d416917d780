"""Scores a population of one-layer `elman` networks in one Triton kernel.

A program sets a few networks side by side as one wide layer, whose recurrent weights are block
diagonal, and takes rows through it on the tensor cores. No state ever reaches the GPU's memory.
"""

import numpy as np
import torch
import triton
import triton.language as tl

from ranflow.arrays import Floats
from ranflow.learn.elman import Shape, live_neurons
from ranflow.learn.genetic import Errors, Population

LEAST_DOT = 16
LEAST_WIDTH, BLOCK_ROWS, PROGRAM_ROWS, WARPS, STAGES = 32, 128, 1024, 4, 2
# Three products of halves. A single one, in TF32, keeps only 11 bits of each weight.
PRECISION = "bf16x3"


def fused_errors(shape: Shape, x: Floats, y: Floats, device: str) -> Errors:
    rows, steps = x.shape[:2]
    input_slots = max(LEAST_DOT, triton.next_power_of_2(shape.inputs))
    inputs = torch.zeros((steps, rows, input_slots), device=device)
    inputs[..., : shape.inputs] = torch.tensor(x, device=device).transpose(0, 1)
    targets = torch.tensor(y, dtype=torch.float32, device=device)
    slots = triton.next_power_of_2(shape.hidden)
    team, parts = max(1, LEAST_WIDTH // slots), triton.cdiv(rows, PROGRAM_ROWS)

    def errors(population: Population) -> Floats:
        genes, live = (
            torch.as_tensor(np.ascontiguousarray(array), device=device)
            for array in (population.reals, live_neurons(shape, population.bits))
        )
        sums = torch.empty((len(genes), parts), dtype=torch.float64, device=device)
        with torch.cuda.device(sums.device):
            _absolute_errors[triton.cdiv(len(genes), team), parts](
                *(genes.float(), live, inputs, targets, sums, len(genes), rows, steps),
                *(shape.inputs, input_slots, shape.hidden, slots, team),
                *(BLOCK_ROWS, PROGRAM_ROWS, PRECISION),
                num_warps=WARPS,
                num_stages=STAGES,
            )
        return sums.sum(dim=1).cpu().numpy() / rows

    return errors


@triton.jit(do_not_specialize=["networks", "rows", "steps"])
def _absolute_errors(
    genes: tl.tensor,
    live: tl.tensor,
    inputs: tl.tensor,
    targets: tl.tensor,
    sums: tl.tensor,
    networks: tl.tensor,
    rows: tl.tensor,
    steps: tl.tensor,
    INPUTS: tl.constexpr,
    INPUT_SLOTS: tl.constexpr,
    HIDDEN: tl.constexpr,
    SLOTS: tl.constexpr,
    TEAM: tl.constexpr,
    BLOCK: tl.constexpr,
    PART: tl.constexpr,
    PRECISION: tl.constexpr,
) -> None:
    """`sums` is [network, part of the rows]. Slots are inputs or neurons, up to a power of 2."""
    first, part = tl.program_id(0) * TEAM, tl.program_id(1)
    slot, below = tl.arange(0, TEAM * SLOTS), tl.arange(0, INPUT_SLOTS)
    network, neuron = first + slot // SLOTS, slot % SLOTS
    on = tl.load(live + network * HIDDEN + neuron, (network < networks) & (neuron < HIDDEN), 0) != 0

    width, length = INPUTS + 1 + HIDDEN, (INPUTS + 2 + HIDDEN) * HIDDEN + 1
    weights = genes + network * length + neuron * width
    forward = tl.load(weights[None, :] + below[:, None], on[None, :] & (below[:, None] < INPUTS), 0)
    bias = tl.load(weights + INPUTS, on, 0)
    linked = on[:, None] & on[None, :] & (network[:, None] == network[None, :])
    backward = tl.load(weights[None, :] + INPUTS + 1 + neuron[:, None], linked, 0)
    output = tl.load(genes + network * length + HIDDEN * width + neuron, on, 0)
    member = first + tl.arange(0, TEAM)
    offset = tl.load(genes + (member + 1) * length - 1, member < networks, 0)

    misses = tl.zeros((BLOCK, TEAM), tl.float32)
    for start in range(part * PART, tl.minimum((part + 1) * PART, rows), BLOCK):
        row = start + tl.arange(0, BLOCK)
        counted = row[:, None] < rows
        at = inputs + row[:, None].to(tl.int64) * INPUT_SLOTS + below[None, :]
        biases = tl.broadcast_to(bias[None, :], (BLOCK, TEAM * SLOTS))
        state = tl.sigmoid(tl.dot(tl.load(at, counted, 0), forward, biases, PRECISION))
        for step in range(1, steps):
            x = tl.load(at + step * rows.to(tl.int64) * INPUT_SLOTS, counted, 0)
            drive = tl.dot(x, forward, biases, PRECISION)
            state = tl.sigmoid(tl.dot(state, backward, drive, PRECISION))
        terms = tl.reshape(state * output[None, :], (BLOCK, TEAM, SLOTS))
        made = tl.sum(terms, 2) + offset[None, :]
        misses += tl.where(counted, tl.abs(made - tl.load(targets + row[:, None], counted, 0)), 0)
    tl.store(sums + member * tl.num_programs(1) + part, tl.sum(misses, 0), member < networks)
