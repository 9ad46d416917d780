"""AlexNet with one output, as Shen and Wang use it, and its training by SGD with momentum."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ranflow.arrays import Arrays, Floats
from ranflow.learn.devices import torch_device

# Filters, side, stride, padding, and whether pooling and normalisation follow.
CONVOLUTIONS = [
    (96, 11, 4, 0, True, True),
    (256, 5, 1, 2, True, False),
    (384, 3, 1, 1, False, False),
    (384, 3, 1, 1, False, False),
    (256, 3, 1, 1, True, False),
]
DENSE = (1024, 1024, 1)
BATCH, MOMENTUM, DROPOUT = 64, 0.9, 0.5
VELOCITY = "velocity."


def first_weights(images: Floats, rng: np.random.Generator) -> Arrays:
    """He's initial weights for square images like these, whose planes' means it subtracts."""
    planes, side = images.shape[1:3]
    shapes: list[tuple[int, ...]] = []
    for filters, width, stride, padding, pooled, _ in CONVOLUTIONS:
        shapes.append((filters, planes, width, width))
        planes, side = filters, (side + 2 * padding - width) // stride + 1
        side = (side - 3) // 2 + 1 if pooled else side
    shapes += zip(DENSE, (planes * side**2, *DENSE), strict=False)
    weights = {"mean": images.mean(axis=(0, 2, 3))[:, None, None]}
    for layer, shape in enumerate(shapes):
        spread = np.float32(np.sqrt(2 / np.prod(shape[1:])) * (0.01 if shape[0] == 1 else 1))
        weights[f"w{layer}"] = spread * rng.standard_normal(shape, np.float32)
        weights[f"b{layer}"] = np.zeros(shape[0], np.float32)
    return weights


def _outputs(weights: dict[str, Any], images: Any, *, training: bool) -> Any:
    x = images - weights["mean"]
    for layer, (_, _, stride, padding, pooled, normalised) in enumerate(CONVOLUTIONS):
        x = functional.conv2d(x, weights[f"w{layer}"], weights[f"b{layer}"], stride, padding).relu()
        x = functional.max_pool2d(x, 3, 2) if pooled else x
        x = functional.local_response_norm(x, 5) if normalised else x
    x = x.flatten(1)
    for layer, width in enumerate(DENSE, len(CONVOLUTIONS)):
        x = functional.linear(x, weights[f"w{layer}"], weights[f"b{layer}"])
        x = functional.dropout(x.relu(), DROPOUT, training) if width > 1 else x
    return x[:, 0]


def _repeatable(*, rough: bool) -> Any:
    """Left alone, cuDNN sums in any order, and rounds to TF32, which only training can afford."""
    return torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=rough)


def predict(weights: Arrays, batches: Iterable[Floats], device: str = "auto") -> Floats:
    device = torch_device(device)
    tensors = {name: torch.tensor(values, device=device) for name, values in weights.items()}
    with torch.no_grad(), _repeatable(rough=False):
        found = [_outputs(tensors, torch.tensor(x, device=device), training=False) for x in batches]
    outputs: Floats = torch.cat(found).cpu().numpy()
    return outputs


def trained(
    state: Arrays, batches: Iterable[tuple[Floats, Floats]], rate: float, seed: int, device: str
) -> Arrays:
    """The state after these batches: the weights, and under `VELOCITY` their momentum."""
    device = torch_device(device)
    tensors = {name: torch.tensor(values, device=device) for name, values in state.items()}
    names = [name for name in state if name[0] in "wb"]
    weights = [tensors[name].requires_grad_() for name in names]
    speeds = [
        tensors.setdefault(VELOCITY + name, torch.zeros_like(tensors[name])) for name in names
    ]
    with torch.random.fork_rng([] if device == "cpu" else [device]), _repeatable(rough=True):
        torch.manual_seed(seed)
        for batch in batches:
            images, targets = (
                torch.tensor(one, dtype=torch.float32, device=device) for one in batch
            )
            loss = functional.mse_loss(_outputs(tensors, images, training=True), targets) / 2
            slopes = torch.autograd.grad(loss, weights)
            with torch.no_grad():
                for weight, speed, slope in zip(weights, speeds, slopes, strict=True):
                    weight.sub_(speed.mul_(MOMENTUM).add_(slope), alpha=rate)
    return {name: values.detach().cpu().numpy() for name, values in tensors.items()}
