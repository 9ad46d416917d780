"""Back-propagation in torch for an `mlp` network, from given starting weights."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from scipy.optimize import minimize

from ranflow.arrays import Floats, Ints
from ranflow.learn.devices import one_thread
from ranflow.learn.mlp import Shape, logits

Loss = Literal["log", "squared"]


@dataclass(frozen=True)
class Trained:
    genes: Floats
    mse_by_epoch: Floats


def train(
    shape: Shape,
    genes: Floats,
    x: Floats,
    labels: Ints,
    *,
    epochs: int,
    target_mse: float,
    alpha: float,
    loss: Loss,
) -> Trained:
    """Full-batch L-BFGS until the epoch limit, the target error or a minimum.

    `alpha` is the precision of a normal prior on each gene, so it fades as rows grow.
    """
    inputs = torch.tensor(x, dtype=torch.float64)
    targets = torch.eye(shape.outputs, dtype=torch.float64)[:, torch.tensor(labels)]
    history: list[float] = []
    mse = np.inf

    def cost_and_gradient(flat: Floats) -> tuple[float, Floats]:
        nonlocal mse
        weights = torch.tensor(flat, requires_grad=True)
        log_p = logits(shape, weights, inputs, torch).T.log_softmax(dim=0)
        squared = (log_p.exp() - targets).square().sum()
        misfit = squared if loss == "squared" else -(log_p * targets).sum()
        cost = (misfit + alpha / 2 * weights.square().sum()) / len(x)
        mse = squared.item() / targets.numel()
        return cost.item(), torch.autograd.grad(cost, weights)[0].numpy()

    def after_epoch(_: Floats) -> None:
        history.append(mse)  # a line search ends at the point that it accepts
        if mse <= target_mse:
            raise StopIteration

    genes = genes.astype(np.float64)
    with one_thread():
        cost_and_gradient(genes)
        history.append(mse)
        if epochs:
            genes = minimize(
                cost_and_gradient,
                genes,
                jac=True,
                method="L-BFGS-B",
                callback=after_epoch,
                options={"maxiter": epochs},
            ).x
    return Trained(genes, np.array(history))
