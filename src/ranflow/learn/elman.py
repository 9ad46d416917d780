"""An Elman network whose weights are one flat vector of genes, with a switch on each neuron."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from ranflow.arrays import Bools, Floats


@dataclass(frozen=True)
class Shape:
    inputs: int
    hidden: int
    """Neurons in each layer."""
    layers: int = 1

    @property
    def widths(self) -> list[int]:
        """Of each layer's rows of weights."""
        below = [self.inputs] + [self.hidden] * (self.layers - 1)
        return [count + 1 + self.hidden for count in below]

    @property
    def genes(self) -> int:
        return sum(self.widths) * self.hidden + self.hidden + 1

    def split(self, genes: Any) -> tuple[list[Any], Any]:
        """Views of [network, gene]: the layers, and the output's weights and bias.

        A layer has a row a neuron: its weights on the layer below, its bias, then its weights on
        its own layer's last state.
        """
        layers, at = [], 0
        for width in self.widths:
            layers.append(genes[:, at : at + self.hidden * width].reshape(-1, self.hidden, width))
            at += self.hidden * width
        return layers, genes[:, at:]

    def random_genes(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.uniform(-1, 1, (count, self.genes)).astype(np.float32)


def outputs(shape: Shape, genes: Any, live: Any, x: Any, xp: ModuleType = np) -> Any:
    """The definition of the network, for NumPy arrays or, with `xp=torch`, tensors.

    `h[k] = sigmoid(W1 x[k] + W2 h[k-1] + b)` from a state of zero, and `y = W3 h + c` at the last
    step. `x` is [step, input, row], `live` is [network, neuron], and the result [network, row].
    """
    layers, output = shape.split(genes)
    for layer in layers:
        bias_at = layer.shape[2] - shape.hidden - 1
        forward, bias = layer[..., :bias_at], layer[..., bias_at, None]
        backward = layer[..., bias_at + 1 :] * live[:, None]
        states: list[Any] = []
        for below in x:
            drive = forward @ below + bias
            states.append(_sigmoid(drive + backward @ states[-1] if states else drive, xp))
        x = states
    return ((output[:, :-1] * live)[:, None] @ x[-1])[:, 0] + output[:, -1:]


def live_neurons(shape: Shape, bits: Bools) -> Bools:
    """[network, neuron]. Networks with no bits have every neuron on."""
    return bits if bits.size else np.ones((len(bits), shape.hidden), dtype=bool)


def without_dead(shape: Shape, genes: Floats, live: Bools) -> tuple[Shape, Floats]:
    """The same function of one layer, with the switched-off neurons cut out."""
    (layer,), output = shape.split(genes[None])
    kept = layer[0, live][:, np.concatenate([np.ones(shape.inputs + 1, dtype=bool), live])]
    parts = [kept.ravel(), output[0, np.append(live, True)]]
    return Shape(shape.inputs, int(live.sum())), np.concatenate(parts)


def _sigmoid(drive: Any, xp: ModuleType) -> Any:
    return 0.5 + 0.5 * np.tanh(drive / 2) if xp is np else drive.sigmoid()
