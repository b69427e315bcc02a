"""The cases that a command works on."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._input import Array
from .errors import CommandWording, about_file


@dataclass
class Data:
    """The cases of one file or folder."""

    name: str
    X: Any
    y: Any
    # What names each case: its id, or else its number.
    ids: Array
    groups: Array | None = None
    # Only a long table names its channels.
    channels: list[str] | None = None
    unused: Sequence[str] = ()
    # The --label that would read another file in the same way.
    label_option: str | None = None
    # For each continuous recording in a long table, the time of each step.
    times: Array | None = None

    def has_real_targets(self) -> bool:
        return bool(self.y.dtype.kind == "f")

    def has_step_labels(self) -> bool:
        return isinstance(self.y[0], np.ndarray)

    def classes(self) -> Array:
        """The distinct labels, in order."""
        import pandas as pd

        if not self.has_step_labels():
            return np.unique(self.y)
        return np.unique(pd.Series(np.concatenate(self.y)).dropna().unique().tolist())

    def in_parts(self, count: int) -> Data:
        """Each recording cut into `count` consecutive parts. The first parts are one group, and so on."""
        X: list[Array] = []
        y = np.empty(count * len(self.y), object)
        for recording, labels in zip(self.X, self.y, strict=True):
            for part, part_labels in zip(
                np.array_split(recording, count, axis=1), np.array_split(labels, count), strict=True
            ):
                y[len(X)] = part_labels
                X.append(part)
        return replace(
            self, X=X, y=y, ids=self.ids.repeat(count), groups=np.tile(np.arange(count), len(self.y))
        )

    def take(self, cases: Array) -> Data:
        """Some of the cases."""
        X = self.X[cases] if isinstance(self.X, np.ndarray) else [self.X[case] for case in cases]
        groups = None if self.groups is None else self.groups[cases]
        return replace(self, X=X, y=self.y[cases], ids=self.ids[cases], groups=groups)

    def naming_cases(self) -> AbstractContextManager[None]:
        """Makes errors name the file, and its ids and columns instead of their numbers."""
        return about_file(self.name, CommandWording(self.ids.tolist(), self.channels))
