"""Float32 approximations that compile to vector instructions, which library calls do not.

Each takes a number or `lanes`.
"""

from numba import float32, njit

# All of LLVM's fast-math flags but those that assume there is no NaN or infinity.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


@njit(inline="always")
def tanh(x: float) -> float:
    """Lambert's continued fraction, cut at order 7/6: within 1e-4 everywhere."""
    x = min(max(x, float32(-4.97)), float32(4.97))
    s = x * x
    above = x * (float32(135135) + s * (float32(17325) + s * (float32(378) + s)))
    return above / (float32(135135) + s * (float32(62370) + s * (float32(3150) + s * float32(28))))


@njit(inline="always")
def exp_negative(x: float) -> float:
    """`exp(x)` for `x <= 0`, as a Taylor series at `x / 16` squared four times: within 1e-5."""
    y = max(x, float32(-16)) * float32(1 / 16)
    e = float32(1) + y * (
        float32(1) + y * (float32(1 / 2) + y * (float32(1 / 6) + y * float32(1 / 24)))
    )
    e *= e
    e *= e
    e *= e
    return e * e
