"""A slow NumPy version of KG-MTP, from its definition and a fit's arrays."""

import itertools

import numpy as np
from scipy.signal import hilbert

SUBSETS = [subset for size in range(1, 6) for subset in itertools.combinations(range(6), size)]
ORDER = [*range(0, 62, 2), *range(1, 62, 2)]  # the kernel in each column
SIZES = np.array([len(SUBSETS[kernel]) for kernel in ORDER])


def view_of(x, view):
    if view == 0:
        return x
    if x.shape[1] <= view:
        return np.zeros((len(x), 1 if view == 1 else x.shape[1]))
    if view == 1:
        return np.diff(x)
    # Rounding makes values that are opposite in theory, as those of four points are, cancel exactly.
    return hilbert(x).imag.astype(np.float32).astype(float)


def activation(series, kernel, dilation):
    """A kernel's padded convolution, summed over the channels of `series`."""
    subset = SUBSETS[kernel]
    size = len(subset)
    weights = np.where(np.isin(range(6), subset), (6 - size) / size, -1) * {4: 2, 5: 5}.get(size, 1)
    before = 5 * dilation // 2
    padded = np.pad(series.sum(axis=0), (before, 5 * dilation - before))
    return sum(weight * padded[tap * dilation :][: series.shape[1]] for tap, weight in enumerate(weights))


def unpadded(values, dilation):
    before = 5 * dilation // 2
    return values[before:][: len(values) - 5 * dilation]


def pool(values):
    positive = values > 0
    above = np.flatnonzero(positive)
    if not len(above):
        return [0, 0, -1, 0, 0]
    longest = max(len(list(run)) for is_positive, run in itertools.groupby(positive) if is_positive)
    crossings = np.count_nonzero(np.diff(positive))
    return [positive.mean(), values[above].mean(), above.mean(), longest, crossings / len(values)]


def compete(activations):
    tallies = np.zeros((2, 62))
    for size in range(1, 6):
        group = np.flatnonzero(size == SIZES)
        responses = activations[group]
        tallies[0, group] = np.bincount(responses.argmax(axis=0), responses.max(axis=0), len(group))
        tallies[1, group] = np.bincount(responses.argmin(axis=0), minlength=len(group))
    return tallies.ravel()


def kgmtp(fitted, x, train):
    state = fitted.state_
    channels = iter(np.split(state["channels"], np.cumsum(state["channel_counts"])[:-1]))
    biases = iter(state["biases"])
    features = []
    for part, (view, dilation) in enumerate(zip(state["views"], state["dilations"].tolist(), strict=True)):
        series = view_of(x, view)
        rank = np.sum(state["views"][:part] == view)
        activations = np.array([activation(series[next(channels)], kernel, dilation) for kernel in ORDER])
        pooled = []
        for kernel, values in zip(ORDER, activations, strict=True):
            padded = (kernel + rank) % 2 == 0 or 5 * dilation >= len(values)
            pooled.append(values if padded else unpadded(values, dilation))
        for row in itertools.islice(biases, state["bias_counts"][part]):
            statistics = [pool(values - bias) for values, bias in zip(pooled, row, strict=True)]
            features.extend(np.transpose(statistics).ravel())
        features.extend(compete(activations))
    return features
