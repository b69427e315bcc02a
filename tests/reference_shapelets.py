"""A slow NumPy version of the shapelet transform, from its definition and a fit's arrays."""

import numpy as np

TAPS = 11
GROUP = 16
LEAST_DEVIATION = 1e-4


def windows(x, dilation, normalized):
    """The windows of a case as (place, channel, tap). One that is too short for any is extended by zeros."""
    width = (TAPS - 1) * dilation + 1
    x = np.pad(x, [(0, 0), (0, max(0, width - x.shape[1]))])
    found = np.array([x[:, place : place + width : dilation] for place in range(x.shape[1] - width + 1)])
    if not normalized:
        return found
    deviations = found.std(axis=2, keepdims=True).clip(min=LEAST_DEVIATION)
    return (found - found.mean(axis=2, keepdims=True)) / deviations


def squared_distances(state, shapelet, x):
    """One shapelet's squared distance from the window at each place of a case."""
    group, lane = divmod(shapelet, GROUP)
    end = state["channel_counts"][: group + 1].sum()
    rows = slice(end - state["channel_counts"][group], end)
    found = windows(x[state["channels"][rows]], int(state["dilations"][group]), state["normalized"][group])
    return ((found - state["points"][rows, :, lane]) ** 2).sum(axis=(1, 2))


def blend_members(state):
    """The training cases that each blend is made of."""
    return np.split(state["blend_cases"], np.cumsum(state["blend_sizes"])[:-1])


def shapelets(fitted, x, train):
    state = fitted.state_
    features = []
    for shapelet in range(fitted.n_shapelets):
        distances = squared_distances(state, shapelet, x)
        features.append(np.sqrt(distances.min()))
        features.append(distances.argmin() / len(distances))
        features.append(np.mean(distances < state["thresholds"].flat[shapelet]))
    return features


def hide_self_matches(state, features):
    """Raises each training case's distances from its own blend's shapelets to the least of the others'."""
    members = blend_members(state)
    for distances, blend in zip(features.T[::3], state["blends"], strict=True):
        own = members[blend]
        distances[own] = distances[own].clip(min=np.delete(distances, own).min())
