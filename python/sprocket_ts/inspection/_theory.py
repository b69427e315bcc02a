"""Measures of why random kernels work: coherence, sparsity, effective dimension and stability."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._input import Array, as_case
from .._runtime import draw_seed


def _unit_taps(kernel: Any, dilation: int) -> tuple[Array, Array]:
    """A kernel's weights at unit norm, and where they lie."""
    taps = np.asarray(kernel, np.float64)
    if taps.ndim != 1 or not np.isfinite(taps).all() or not taps.any():
        raise ValueError("a kernel must be a 1-D array of finite weights, not all zero")
    if dilation < 1:
        raise ValueError(f"a dilation must be at least 1, but is {dilation}")
    return taps / np.linalg.norm(taps), np.arange(len(taps)) * int(dilation)


def coherence(kernel: Any) -> float:
    """The largest absolute cosine between two different rows of a kernel's Toeplitz matrix.

    The rows are shifts of the kernel, so this is its largest autocorrelation. Dilation does not change it.
    """
    taps, _ = _unit_taps(kernel, 1)
    at_positive_shifts = np.correlate(taps, taps, "full")[len(taps) :]
    return float(np.abs(at_positive_shifts).max(initial=0))


def mutual_coherence(first: Any, second: Any, dilations: tuple[int, int] = (1, 1)) -> float:
    """The largest absolute cosine between a row of one kernel's Toeplitz matrix and a row of another's."""
    first_taps, first_places = _unit_taps(first, dilations[0])
    second_taps, second_places = _unit_taps(second, dilations[1])
    # Each pair of taps meets at one shift, and a shift's cosine is the sum of its pairs' products.
    shifts = np.subtract.outer(first_places, second_places).ravel()
    products = np.outer(first_taps, second_taps).ravel()
    _, shift_indices = np.unique(shifts, return_inverse=True)
    cosines = np.bincount(shift_indices, products)
    return float(np.abs(cosines).max())


def coherence_bound(length: int, taps: int, threshold: float) -> float:
    """The bound N (K - 1) / (2 K a²) on the chance that a random kernel's `coherence` exceeds `threshold`.

    For 7 taps or more it is above 1 from length 3 on, whatever the threshold up to 1. So it says nothing
    about any real series, and shows only which way the chance moves.
    """
    if length < 1 or taps < 1 or threshold <= 0:
        raise ValueError("length, taps and threshold must be positive")
    return length * (taps - 1) / (2 * taps * threshold**2)


def sparsity(values: Any, threshold: float = 0.0) -> Any:
    """1 / PPV along the last axis: one over the share of values above `threshold`, or infinity if none is."""
    with np.errstate(divide="ignore"):
        return 1 / np.mean(np.asarray(values) > threshold, axis=-1)


def variance_curve(features: Any) -> Array:
    """The share of the variance of (cases, features) that its first 1, 2, ... principal components hold."""
    centred = np.array(features, np.float64)
    if centred.ndim != 2 or not np.isfinite(centred).all() or not np.ptp(centred, axis=0).any():
        raise ValueError("features must be a finite (cases, features) array that varies")
    centred -= centred.mean(axis=0)
    # Both products have the same eigenvalues, but for zeros, so take the smaller.
    is_wide = len(centred) < centred.shape[1]
    product = centred @ centred.T if is_wide else centred.T @ centred
    variances = np.linalg.eigvalsh(product)[::-1].clip(min=0)
    held = variances.cumsum()
    return np.asarray(held / held[-1])


def effective_dimension(features: Any, shares: Sequence[float] = (0.9, 0.95)) -> tuple[int, ...]:
    """How many principal components of (cases, features) hold each of `shares` of the variance."""
    if not all(0 < share <= 1 for share in shares):
        raise ValueError(f"shares must be above 0 and at most 1, but are {shares}")
    curve = variance_curve(features)
    last_components = np.searchsorted(curve, np.asarray(shares) - 1e-12)
    return tuple(int(last) + 1 for last in last_components)


def lipschitz_bound(n_features: int, length: int, noise: float = 1.0, confidence: float = 0.995) -> float:
    """What `noise_sensitivity` stays below with that confidence, for features that lie in [0, 1], as PPVs do.

    It is the root of `n_features` over a low quantile of the noise's squared norm. For 10,000 features,
    length 80 and unit noise that is 13.98. With several channels, `length` counts all points.
    """
    from scipy.stats import chi2

    if n_features < 1 or length < 1 or noise <= 0 or not 0 < confidence < 1:
        raise ValueError("n_features, length and noise must be positive, and confidence between 0 and 1")
    return float(np.sqrt(n_features / chi2.ppf(1 - confidence, length)) / noise)


def _moves(transformer: Any, x: Array, changed: Array, columns: Any) -> Array:
    """How far the features of each of `changed` lie from those of `x`."""
    cases = np.concatenate([x[None], changed])
    features = np.asarray(transformer.transform(cases), np.float64)[:, columns]
    return np.asarray(np.linalg.norm(features[1:] - features[0], axis=1))


def noise_sensitivity(
    transformer: Any,
    x: Any,
    noise: float = 1.0,
    draws: int = 100,
    *,
    columns: Any = slice(None),
    random_state: Any = None,
) -> Array:
    """For each of `draws` draws of Gaussian noise on `x`, how far the features move over how far `x` does.

    `columns` picks features; ROCKET's PPVs are ``slice(0, None, 2)``.
    """
    if noise <= 0 or draws < 1:
        raise ValueError("noise and draws must be positive")
    x = as_case(x)
    random = np.random.default_rng(draw_seed(random_state))
    added = random.normal(0, noise, (draws, *x.shape))
    moves = _moves(transformer, x, x + added, columns)
    return np.asarray(moves / np.linalg.norm(added, axis=(1, 2)))


def shift_sensitivity(
    transformer: Any, x: Any, shifts: Sequence[int] = (1, 2, 5, 10), *, columns: Any = slice(None)
) -> Array:
    """How far the features move under each circular shift of `x`: not at all for a circular `Rocket`."""
    x = as_case(x)
    shifted = np.stack([np.roll(x, shift, axis=1) for shift in shifts])
    return _moves(transformer, x, shifted, columns)
