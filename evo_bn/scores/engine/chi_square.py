"""The chi-square distribution, for kernels."""

import math

from evo_bn.kernels.jit import helper

_PRECISION = 1e-14


@helper
def chi_square_tail(statistic: float, freedom: float) -> float:
    """The upper tail, as the incomplete gamma function Q(a, x). Kernels cannot call SciPy's."""
    a, x = freedom / 2, statistic / 2
    if a == 0 or x == 0 or a - x > 40 * math.sqrt(a):
        return 1.0
    front = math.exp(a * math.log(x) - x - math.lgamma(a))
    if x < a + 1:
        term = total = 1 / a
        while term > total * _PRECISION:
            a += 1
            term *= x / a
            total += term
        return 1 - front * total
    return front * _continued_fraction(a, x) if front > 0 else 0.0


@helper
def _continued_fraction(a: float, x: float) -> float:
    """Legendre's, by Lentz's method."""
    b = x + 1 - a
    c, d = math.inf, 1 / b
    value, step, index = d, 0.0, 0
    while abs(step - 1) > _PRECISION:
        index += 1
        numerator = index * (a - index)
        b += 2
        c, d = b + numerator / c, 1 / (b + numerator * d)
        step = c * d
        value *= step
    return value
