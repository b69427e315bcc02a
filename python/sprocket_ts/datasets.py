"""Synthetic problems, for trying things out."""

from typing import Any

import numpy as np

from ._input import Array
from ._runtime import draw_seed

__all__ = ["make_bursts", "make_cbf"]


def make_cbf(n_cases: int = 300, length: int = 128, random_state: Any = None) -> tuple[Array, Array]:
    """Saito's cylinder-bell-funnel: a plateau, a rise or a fall, of random place and height, in unit noise.

    Returns `X` as (cases, 1, length) and the labels "bell", "cylinder" and "funnel" in turn.
    """
    random = np.random.default_rng(draw_seed(random_state))
    start = random.uniform(1 / 8, 1 / 4, (n_cases, 1))
    duration = random.uniform(1 / 4, 3 / 4, (n_cases, 1))
    height = random.normal(6, 1, (n_cases, 1))
    noise = random.standard_normal((n_cases, length))

    along = (np.arange(length) / length - start) / duration  # from 0 to 1 during the event
    during = (along >= 0) & (along <= 1)
    kinds = np.arange(n_cases) % 3
    shapes = np.choose(kinds[:, None], [along, 1.0, 1 - along])
    X = height * np.where(during, shapes, 0) + noise
    y = np.array(["bell", "cylinder", "funnel"])[kinds]
    return X[:, None], y


def make_bursts(
    n_cases: int = 400,
    length: int = 256,
    periods: tuple[float, ...] = (6, 8, 11),
    noise: float = 0.5,
    random_state: Any = None,
) -> tuple[Array, Array]:
    """A burst of a sine in noise, whose period is the class.

    The burst lasts a quarter of the series and fades in and out. Its place, phase and amplitude (1 to 2) are
    random, and each series is z-normalised. Returns `X` as (cases, 1, length) and indices into `periods`.
    """
    random = np.random.default_rng(draw_seed(random_state))
    width = length / 4
    start = random.uniform(0, length - width, (n_cases, 1))
    amplitude = random.uniform(1, 2, (n_cases, 1))
    phase = random.random((n_cases, 1))

    y = np.arange(n_cases) % len(periods)
    period = np.array(periods)[y, None]
    time = np.arange(length) - start
    envelope = np.sin(np.pi * np.clip(time / width, 0, 1)) ** 2 * amplitude
    wave = np.sin(2 * np.pi * (time / period + phase))
    X = envelope * wave + noise * random.standard_normal((n_cases, length))
    X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    return X[:, None], y
