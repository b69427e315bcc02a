"""A slow NumPy version of the words transform, from its definition and a fit's arrays."""

import numpy as np


def coefficients(series, points, dilation):
    """For the window centred on each step: its sum, then each frequency's two parts, over its deviation."""
    span = (points - 1) * dilation
    padded = np.pad(series, (span // 2, span - span // 2))
    windows = np.array([padded[start : start + span + 1 : dilation] for start in range(len(series))])
    deviations = windows.std(axis=1, keepdims=True)
    spectra = np.fft.rfft(windows / np.where(deviations > 1e-5, deviations, 1))
    parts = np.stack([spectra.real, spectra.imag], axis=2).reshape(len(series), -1)
    # The sum has no imaginary part.
    return np.delete(parts, 1, axis=1)[:, :points]


def words(fitted, x, train):
    state = fitted.state_
    features = []
    for index, bits in enumerate(state["bits"].tolist()):
        series = x[state["channels"][index]]
        difference = np.diff(series) if len(series) > 1 else np.zeros(1)
        for view, values in enumerate([series, difference]):
            every = coefficients(values, int(state["points"][index]), int(state["dilations"][index]))
            chosen = every[:, state["coefficients"][index, view, :bits]]
            is_above = chosen > state["thresholds"][index, view, :bits]
            features.extend(np.bincount(is_above @ 2 ** np.arange(bits), minlength=2**bits))
    return features
