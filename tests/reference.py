"""Slow NumPy versions of the transforms and the head, from their definitions and a fit's arrays."""

import itertools

import numpy as np
import reference_shapelets
import sprocket_ts as st
from reference_kgmtp import kgmtp
from reference_words import words


def z_normalise(X, axis):
    flat = np.ptp(X, axis=axis, keepdims=True) == 0
    return (X - X.mean(axis=axis, keepdims=True)) / np.where(flat, 1, X.std(axis=axis, keepdims=True))


def prepare(train, X, normalize):
    if normalize:
        train, X = z_normalise(train, 2), z_normalise(X, 2)
    deviation = train.std(axis=(0, 2), keepdims=True)
    return (X - train.mean(axis=(0, 2), keepdims=True)) / np.where(deviation == 0, 1, deviation)


def convolve(x, weights, dilation, mode="constant"):
    """The centred convolution, as long as `x`."""
    padded = np.pad(x, len(weights) // 2 * dilation, mode)
    return sum(
        weight * padded[tap * dilation :][: len(x)] for tap, weight in enumerate(weights.astype(float))
    )


def difference(x):
    return np.diff(x) if x.shape[-1] > 1 else np.zeros_like(x)


def by_kernel(state, name="channels"):
    return np.split(state[name], np.cumsum(state["channel_counts"])[:-1])


def random_kernels(state):
    """Each kernel's dilation, and its (channel, weights) pairs."""
    parts = zip(state["taps"], state["dilations"], by_kernel(state), by_kernel(state, "weights"), strict=True)
    return [
        (int(d), list(zip(channels, weights[:, :taps], strict=True))) for taps, d, channels, weights in parts
    ]


def prototype_members(state):
    """The training cases that each prototype is made of."""
    cases = state["prototype_cases"]
    sizes = state.get("blend_sizes", np.ones(len(cases), int))
    return np.split(cases, np.cumsum(sizes)[:-1])


def blend(cases):
    """The mean of some cases, with each channel's deviation held to 1.5 times their upper median."""
    means = cases.mean(axis=2, keepdims=True)
    deviations = cases.std(axis=2, keepdims=True)
    most = 1.5 * np.sort(deviations, axis=0)[len(cases) // 2]
    factors = np.divide(most, deviations, out=np.ones_like(deviations), where=deviations > most)
    return (means + factors * (cases - means)).mean(axis=0)


def prototypes(state, train):
    """Each prototype as the blend of its cases, which is right where none is a near-copy of another."""
    return np.array([blend(train[cases]) for cases in prototype_members(state)])


def sprocket(fitted, x, train):
    """The Rust tests hold `distance` to the textbook recurrences."""
    state, features = fitted.state_, []
    counts = fitted.distance if isinstance(fitted.distance, dict) else {fitted.distance: fitted.n_kernels}
    all_prototypes = prototypes(state, train)
    metrics = [name for name, count in counts.items() for _ in range(count)]
    for (dilation, units), rows, metric in zip(
        random_kernels(state), state["prototype_rows"], metrics, strict=True
    ):
        for prototype in all_prototypes[rows]:
            pair = (
                [convolve(case[channel], weights, dilation) for channel, weights in units]
                for case in (x, prototype)
            )
            features.append(st.distance(*pair, metric, fitted.window, **(fitted.distance_params or {})))
    return features


def rocket(fitted, x, train):
    state, features, mode = fitted.state_, [], "wrap" if fitted.padding == "circular" else "constant"
    for (dilation, units), bias, padded in zip(
        random_kernels(state), state["biases"], state["padded"], strict=True
    ):
        activation = bias + sum(convolve(x[channel], weights, dilation, mode) for channel, weights in units)
        reach = 0 if padded else len(units[0][1]) // 2 * dilation
        activation = activation[reach : len(activation) - reach]
        features += [np.mean(activation > 0), activation.max()]
    return features


RAISED = list(itertools.combinations(range(9), 3))
ORDER = [*range(0, 84, 2), *range(1, 84, 2)]  # the kernel in each column


def fixed_kernel_activation(series, kernel, dilation):
    weights = np.where(np.isin(range(9), RAISED[kernel]), 2, -1)
    return sum(convolve(channel, weights, dilation) for channel in series)


def _fixed_kernel(state, x, pool):
    features, channels, biases = [], iter(by_kernel(state)), iter(state["biases"])
    for part, (view, dilation) in enumerate(zip(state["views"], state["dilations"].tolist(), strict=True)):
        series, rank, activations = difference(x) if view else x, np.sum(state["views"][:part] == view), []
        for kernel in ORDER:
            activation = fixed_kernel_activation(series[next(channels)], kernel, dilation)
            padded = (kernel + rank) % 2 == 0 or 8 * dilation >= len(activation)
            activations.append(activation if padded else activation[4 * dilation : -4 * dilation])
        for row in itertools.islice(biases, state["bias_counts"][part]):
            features.extend(
                np.transpose([pool(a - bias) for a, bias in zip(activations, row, strict=True)]).ravel()
            )
    return features


def minirocket(fitted, x, train):
    return _fixed_kernel(fitted.state_, x, lambda values: [np.mean(values > 0)])


def multirocket(fitted, x, train):
    def pool(values):
        above = np.flatnonzero(values > 0)
        if not len(above):
            return [0, 0, -1, 0]
        longest = max(len(list(run)) for positive, run in itertools.groupby(values > 0) if positive)
        return [len(above) / len(values), values[above].mean(), above.mean(), longest]

    return _fixed_kernel(fitted.state_, x, pool)


def hydra(fitted, x, train):
    state, features = fitted.state_, []
    for part, (weights, channels) in enumerate(zip(state["weights"], state["channels"], strict=True)):
        series, tallies = difference(x) if part % 2 else x, np.zeros((2, 8, len(weights)))
        for group, kernels in enumerate(weights):
            responses = np.array(
                [convolve(series[channels[group]].sum(axis=0), w, 2 ** (part // 2)) for w in kernels]
            )
            tallies[0, :, group] = np.bincount(responses.argmax(axis=0), responses.max(axis=0), 8)
            tallies[1, :, group] = np.bincount(responses.argmin(axis=0), minlength=8)
        features.extend(tallies.ravel())
    return features


def _intervals(length):
    for level in range(min(6, int(np.log2(length)) + 1)):
        cuts = np.arange(2**level + 1) * length // 2**level
        yield from itertools.pairwise(cuts)
        if level and np.quantile(np.diff(cuts), 0.5, method="lower") > 1:
            yield from itertools.pairwise(cuts[:-1] + int(np.ceil(length / 2 ** (level + 1))))


def quant(fitted, x, train):
    return np.concatenate([_quantiles(channel[None]) for channel in x])


def _quantiles(x):
    features, steps = [], np.diff(x)
    smooth = (
        np.array([convolve(channel, np.full(5, 0.2), 1, "edge") for channel in steps])
        if steps.size
        else steps
    )
    for view in filter(np.size, (x, smooth, np.diff(x, 2), np.abs(np.fft.rfft(x)))):
        for (start, end), channel in itertools.product(_intervals(view.shape[1]), view):
            count = 1 + (end - start - 1) // 4
            quantiles = np.quantile(channel[start:end], np.linspace(0, 1, count) if count > 1 else [0.5])
            quantiles[1::2] -= channel[start:end].mean()
            features.extend(quantiles)
    return features


# Each twin takes a fitted transformer, one prepared series and the prepared training series.
TWINS = {
    st.Sprocket: sprocket,
    st.Rocket: rocket,
    st.MiniRocket: minirocket,
    st.MultiRocket: multirocket,
    st.Hydra: hydra,
    st.Quant: quant,
    st.KGMTP: kgmtp,
    st.Words: words,
    st.Shapelets: reference_shapelets.shapelets,
}


def transform(fitted, train, X):
    twin = TWINS[type(fitted)]
    prepared_train = prepare(train, train, fitted.normalize)
    return np.array([twin(fitted, x, prepared_train) for x in prepare(train, X, fitted.normalize)])


def scaled_features(member, train, X, regression=False):
    """A member's features of `train` and of `X`, scaled for the head to a total variance of 1."""
    known, new, kind = (
        member.transform(train).astype(float),
        member.transform(X).astype(float),
        type(member).__name__,
    )
    if kind == "Sprocket":
        members = prototype_members(member.state_)
        for column, row in enumerate(member.state_["prototype_rows"].ravel()):
            least_of_others = np.delete(known[:, column], members[row]).min()
            known[members[row], column] = known[members[row], column].clip(min=least_of_others)
        if not regression:
            known, new = known / known.mean(axis=0), new / known.mean(axis=0)
            known, new = known / known.mean(axis=1, keepdims=True), new / new.mean(axis=1, keepdims=True)
    if kind == "Shapelets":
        reference_shapelets.hide_self_matches(member.state_, known)
    if kind == "Shapelets" and not regression:
        return _clipped(known, new)
    if kind == "KGMTP":
        return _clipped_beside_tallies(known, new, _tally_columns(member.state_))
    if kind == "Words":
        return _centred(known, new)
    return _standardised(known, new, sparse=kind == "Hydra")


def _tally_columns(state):
    """Whether each of KG-MTP's columns is a tally. A part has five statistics a bias, then tallies."""
    parts = [np.repeat([False, True], [5 * 62 * biases, 2 * 62]) for biases in state["bias_counts"]]
    return np.concatenate(parts)


def _clipped(known, new):
    """Standardised, and held to three deviations."""
    blocks = _standardised(known, new, sparse=False)
    limit = 3 * blocks[0].std(axis=0).max()
    return [block.clip(-limit, limit) for block in blocks]


def _clipped_beside_tallies(known, new, is_tally):
    """Tallies as HYDRA's, with a sixth of the variance. The rest are clipped."""
    tallies = _standardised(known[:, is_tally], new[:, is_tally], sparse=True)
    pooled = _clipped(known[:, ~is_tally], new[:, ~is_tally])
    blocks = [np.empty_like(known), np.empty_like(new)]
    for block, its_tallies, its_pooled in zip(blocks, tallies, pooled, strict=True):
        block[:, is_tally] = np.sqrt(1 / 6) * its_tallies
        block[:, ~is_tally] = np.sqrt(5 / 6) * its_pooled
    return blocks


def _centred(known, new):
    """The columns keep their relative sizes. One that is constant in training says nothing."""
    factors = np.full(known.shape[1], 1 / np.sqrt(known.var(axis=0).sum()))
    factors[np.ptp(known, axis=0) == 0] = 0
    return [(block - known.mean(axis=0)) * factors for block in (known, new)]


def _standardised(known, new, sparse):
    if sparse:
        known, new = np.sqrt(known.clip(min=0)), np.sqrt(new.clip(min=0))
    spread = (
        known.std(axis=0, ddof=1) + np.mean(known == 0, axis=0) ** 4 + 1e-8 if sparse else known.std(axis=0)
    )
    spread[np.ptp(known, axis=0) == 0] = np.inf
    blocks = [(block - known.mean(axis=0)) / spread * (block != 0 if sparse else 1) for block in (known, new)]
    return [block / np.sqrt(blocks[0].var(axis=0).sum()) for block in blocks]
