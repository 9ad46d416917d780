"""A classifier with one hidden layer, whose weights are one flat vector of genes."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from ranflow.arrays import Floats


@dataclass(frozen=True)
class Shape:
    inputs: int
    hidden: int
    outputs: int

    @property
    def genes(self) -> int:
        return (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs

    def layers(self, genes: Any) -> tuple[Any, Any]:
        """Two views of the genes with a row a neuron: its weights, then its bias."""
        split = (self.inputs + 1) * self.hidden
        return (
            genes[:split].reshape(self.hidden, self.inputs + 1),
            genes[split:].reshape(self.outputs, self.hidden + 1),
        )

    def random_genes(self, count: int, rng: np.random.Generator) -> Floats:
        """`count` networks, each weight within ±1/√(inputs of its neuron), as torch starts them."""
        limits = np.empty(self.genes)
        first, second = self.layers(limits)
        first[:], second[:] = self.inputs**-0.5, self.hidden**-0.5
        return (rng.uniform(-1, 1, (count, self.genes)) * limits).astype(np.float32)


def logits(shape: Shape, genes: Any, x: Any, xp: ModuleType = np) -> Any:
    """The definition of the network, for NumPy arrays or, with `xp=torch`, tensors."""
    first, second = shape.layers(genes)
    # With rows along the last axis, every step runs over long vectors.
    hidden = xp.tanh(first[:, :-1] @ x.T + first[:, -1:])
    return (second[:, :-1] @ hidden + second[:, -1:]).T
