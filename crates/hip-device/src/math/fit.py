"""Fits the minimax polynomials. Needs mpmath. Usage: python3 fit.py > coefficients.rs; cargo fmt"""

import struct

from mpmath import (
    asin, atan, atanh, cos, erf, erfc, euler, exp, expm1, log, log1p, loggamma, lu_solve, matrix,
    mp, mpf, pi, polyval, sin, sinh, sqrt, tanh,
)

mp.prec = 256
GRID = 600


def remez(points, degree):
    """The coefficients, highest first, that minimise the worst error over (x, value, weight)."""
    reference = [round((i + 0.5) * (GRID - 1) / (degree + 2)) for i in range(degree + 2)]
    while True:
        chosen = [points[i] for i in reference]
        rows = [[x**k for k in range(degree, -1, -1)] + [(-1) ** i / weight]
                for i, (x, _, weight) in enumerate(chosen)]
        *coefficients, level = lu_solve(matrix(rows), matrix([value for _, value, _ in chosen]))
        errors = errors_of(coefficients, points)
        if max(map(abs, errors)) < 1.01 * abs(level):
            return coefficients
        reference = []
        for i, error in enumerate(errors):
            if not reference or (error > 0) != (errors[reference[-1]] > 0):
                reference.append(i)
            elif abs(error) > abs(errors[reference[-1]]):
                reference[-1] = i
        while len(reference) > degree + 2:
            reference.pop(0 if abs(errors[reference[0]]) < abs(errors[reference[-1]]) else -1)


def errors_of(coefficients, points):
    return [(polyval(coefficients, x) - value) * weight for x, value, weight in points]


def shortest_single(value):
    bits = struct.pack("f", value)
    candidates = (float(f"{value:.{digits}e}") for digits in range(9))
    return next(candidate for candidate in candidates if struct.pack("f", candidate) == bits)


def fit(name, formula, sample, single, double):
    """Prints one polynomial. `sample` maps x to (argument, value, weight of the error).

    `single` and `double` are (first x, last x, degree), or None where that type has no use for it.
    """
    print(f"\n/// `{formula}`.\n///")
    fields = []
    for field, kind, layout, spec in ("single", "f32", "f", single), ("double", "f64", "d", double):
        coefficients = []
        if spec:
            first, last, degree = spec
            nodes = ((1 - cos(pi * (i + 0.5) / GRID)) / 2 for i in range(GRID))
            points = [sample(first + (last - first) * node) for node in nodes]
            points = [(x, value, abs(weight)) for x, value, weight in points]
            coefficients = [struct.unpack(layout, struct.pack(layout, float(c)))[0]
                            for c in remez(points, degree)]
            error = max(map(abs, errors_of(coefficients, points)))
            print(f"/// - {kind}: x in [{first}, {last}], error 2^{float(log(error, 2)):.1f}")
        literals = map(shortest_single, coefficients) if kind == "f32" else coefficients
        fields.append(f"{field}: &{list(literals)}")
    print(f"pub const {name}: Polynomial = Polynomial {{ {', '.join(fields)} }};")


def odd(function):
    return lambda x: (x * x, (function(x) - x) / x**3, x**3 / function(x))


def scaled_erfc(q):
    x = 4 * (1 + q) / (1 - q)
    value = erfc(x) * exp(x * x) * (x + 4)
    return q, value, 1 / value


def stirling(x):
    a = 1 / x
    rest = loggamma(a) - (a - 0.5) * log(a) + a - log(2 * pi) / 2
    return x * x, rest / x, x


print("""//! Minimax polynomials, written by `fit.py`.
//!
//! Each error is that of the whole formula with the rounded coefficients, and is relative, but
//! for `STIRLING`, where it is absolute.

// A fitted coefficient can lie near a named constant without being it.
#![allow(clippy::approx_constant)]

use super::polynomial::Polynomial;""")

fit("EXP", "exp(x) - 1 = x + x² P(x)",
    lambda x: (x, (expm1(x) - x) / x**2, x**2 / expm1(x)), (-0.347, 0.347, 4), (-0.347, 0.347, 9))
fit("LOG", "ln(1 + x) = x + x² P(x)",
    lambda x: (x, (log1p(x) - x) / x**2, x**2 / log1p(x)), (-0.25, 0.5, 8), None)
fit("ATANH", "atanh(x) = x + x³ P(x²)", odd(atanh), None, (0, 0.2, 7))
fit("ATANH_TAIL", "atanh(x) = x + x³/3 + x⁵ P(x²)",
    lambda x: (x * x, (atanh(x) - x - x**3 / 3) / x**5, x**4), (0, 0.172, 2), (0, 0.172, 6))
fit("SIN", "sin(x) = x + x³ P(x²)", odd(sin), (0, 0.792, 2), (0, 0.786, 5))
fit("COS", "cos(x) = 1 + x² P(x²)",
    lambda x: (x * x, (cos(x) - 1) / x**2, x**2 / cos(x)), (0, 0.792, 3), (0, 0.786, 6))
fit("ASIN", "asin(x) = x + x³ P(x²)", odd(asin), (0, 0.5, 4), (0, 0.5, 11))
fit("ATAN", "atan(x) = x + x³ P(x²)", odd(atan), (0, 1, 7), (0, 1, 19))
fit("SINH", "sinh(x) = x + x³ P(x²)", odd(sinh), (0, 1, 3), (0, 1, 6))
fit("TANH", "tanh(x) = x + x³ P(x²)", odd(tanh), (0, 0.625, 4), (0, 0.625, 10))
fit("ERF", "erf(x) = x + x P(x²)",
    lambda x: (x * x, erf(x) / x - 1, x / erf(x)), (0, 1, 6), (0, 1, 11))
fit("ERF_TAIL", "erf(x) = 1 - exp(P(x - 1))",
    lambda x: (x - 1, log(erfc(x)), erfc(x) / erf(x)), (1, 4, 6), (1, 6, 17))
fit("ERFC", "erfc(a) = exp(-a²) P(x) / (a + 4), x = (a - 4) / (a + 4)", scaled_erfc,
    (-1, 0.433, 10), (-1, 0.745, 22))
fit("LN_GAMMA", "ln Γ(2 + x) = (1 - γ) x + x² P(x)",
    lambda x: (x, (loggamma(2 + x) - (1 - euler) * x) / x**2, x**2 / loggamma(2 + x)),
    (-0.5, 0.5, 8), (-0.5, 0.5, 18))
fit("STIRLING", "ln Γ(a) = (a - ½) ln a - a + ½ ln 2π + x P(x²), x = 1 / a", stirling,
    (0, 0.125, 1), (0, 0.125, 6))
