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

    def has_real_targets(self) -> bool:
        return bool(self.y.dtype.kind == "f")

    def take(self, cases: Array) -> "Data":
        """Some of the cases."""
        X = self.X[cases] if isinstance(self.X, np.ndarray) else [self.X[case] for case in cases]
        groups = None if self.groups is None else self.groups[cases]
        return replace(self, X=X, y=self.y[cases], ids=self.ids[cases], groups=groups)

    def naming_cases(self) -> AbstractContextManager[None]:
        """Makes errors name the file, and its ids and columns instead of their numbers."""
        return about_file(self.name, CommandWording(self.ids.tolist(), self.channels))
