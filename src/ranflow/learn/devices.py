"""Where torch runs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ranflow.errors import InputError


def torch_device(device: str) -> str:
    """`auto` is a CUDA GPU if torch has one."""
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, number = device.partition(":")
    if kind == "cuda" and int(number or 0) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"device '{device}'",
            f"torch {torch.__version__} finds {f'only {count}' if count else 'no'} GPU here",
            "Set `device` to auto, or install a CUDA build of torch where that GPU is.",
        )
    return device


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then come in one order on any machine, and networks this small lose no speed."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
