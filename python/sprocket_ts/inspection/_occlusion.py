"""Copies of a series with one stretch of time, or one band of frequencies, hidden."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input import Array
from .._runtime import ONE_THREAD


class Stretch(NamedTuple):
    """Some places of one channel, which are steps or frequencies. It indexes a (channels, places) array."""

    channel: int
    places: slice


def _stretches(channels: int, places: int, widths: Iterable[int]) -> list[Stretch]:
    """Stretches of each width that overlap by half, and cover all places."""
    stretches = []
    for width in sorted(set(widths)):
        stride = (width + 1) // 2
        for start in range(-(width // 2), places, stride):
            covered = slice(max(0, start), min(places, start + width))
            for channel in range(channels):
                stretches.append(Stretch(channel, covered))
    return stretches


def _own_length(x: Array) -> int:
    """Its length without any padding."""
    has_value = ~np.isnan(x).all(axis=0)
    return int(np.flatnonzero(has_value)[-1]) + 1


class InTime:
    """Replaces steps by each channel's `neutral` value."""

    _SHARES = (1 / 16, 1 / 8, 1 / 4)

    def __init__(self, x: Array, neutral: Array, width: int | None) -> None:
        self.neutral = neutral
        self.shape = x.shape
        length = _own_length(x)
        widths = [min(width, length)] if width else [max(1, round(length * share)) for share in self._SHARES]
        self.stretches = _stretches(len(x), length, widths)

    def hide(self, copy: Array, stretch: Stretch) -> None:
        copy[stretch] = self.neutral[stretch.channel]


class InFrequency:
    """Takes bands out of each channel's spectrum. Without frequency 0, its level is the `neutral` one."""

    _SHARES = (1 / 32, 1 / 16, 1 / 8)

    def __init__(self, x: Array, neutral: Array, width: int | None) -> None:
        self.length = _own_length(x)
        [filled], _ = _core.fill_gaps(x[None, :, : self.length], False, ONE_THREAD)
        self.spectrum = np.fft.rfft(filled - neutral[:, None])
        self.shape = self.spectrum.shape
        bins = self.shape[1]
        widths = [min(width, bins)] if width else [max(1, round(bins * share)) for share in self._SHARES]
        self.stretches = _stretches(len(x), bins, widths)

    def hide(self, copy: Array, stretch: Stretch) -> None:
        band = np.zeros_like(self.spectrum[0])
        band[stretch.places] = self.spectrum[stretch]
        copy[stretch.channel, : self.length] -= np.fft.irfft(band, self.length)
