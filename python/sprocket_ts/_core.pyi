from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._input import CaseList

__all__ = [
    "DEFAULT_MAX_MEMORY",
    "VERSION",
    "Accumulator",
    "Fitted",
    "Plan",
    "case_weights",
    "class_name",
    "default_threads",
    "defaults",
    "distance",
    "fill_gaps",
    "pairwise_distances",
    "read",
    "ridge",
    "simd_level",
    "survey",
]

_Floats: TypeAlias = NDArray[np.float64]
_Series: TypeAlias = NDArray[Any] | tuple[NDArray[Any], list[int]] | CaseList
_Targets: TypeAlias = tuple[tuple[str, NDArray[np.uint32]] | _Floats, NDArray[np.uint32] | None]
_Run: TypeAlias = tuple[int, Callable[[int, int], None] | None]
_Path: TypeAlias = str | PathLike[str]

DEFAULT_MAX_MEMORY: int
VERSION: str

@final
class Fitted:
    def __new__(cls, bytes: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[bytes]: ...
    @staticmethod
    def load(path: _Path) -> Fitted: ...
    @staticmethod
    def fit_transformer(
        member: str,
        lengths: str,
        series: _Series,
        classes: NDArray[np.uint32] | None,
        whole: tuple[list[int], list[str]] | None,
        run: _Run,
    ) -> Fitted: ...
    @staticmethod
    def fit_model(
        recipe: str, series: _Series, targets: _Targets, sample_weight: _Floats | None, run: _Run
    ) -> Fitted: ...
    def save(self, path: _Path, metadata: str) -> None: ...
    def describe(self) -> str: ...
    def members(self) -> list[Fitted]: ...
    def transform(self, series: _Series, out: NDArray[np.float32], run: _Run) -> None: ...
    def scores(self, series: _Series, run: _Run) -> _Floats: ...
    def plain_scores(self, series: _Series, run: _Run) -> _Floats: ...
    def novelty(self, series: _Series, run: _Run) -> _Floats: ...
    def probabilities(self, series: _Series, run: _Run) -> _Floats: ...
    def arrays(self) -> list[tuple[str, str, list[int], NDArray[np.uint8]]]: ...

@final
class Plan:
    def __new__(
        cls, recipe: str, surveys: Sequence[str], targets: _Targets, sample_weight: _Floats | None
    ) -> Self: ...
    def sample(self) -> list[int]: ...
    def start(self, sample: _Series, run: _Run) -> Accumulator | None: ...
    def finish(self, moments: _Floats | None, run: _Run) -> Fitted: ...

@final
class Accumulator:
    def __new__(cls, bytes: bytes) -> Self: ...
    def __getnewargs__(self) -> tuple[bytes]: ...
    def moments(self, part: _Series, first: int, run: _Run) -> _Floats: ...

def survey(series: _Series, run: _Run) -> str: ...
def simd_level() -> str: ...
def defaults() -> str: ...
def default_threads() -> int: ...
def class_name(label: str) -> str: ...
def read(
    path: _Path, separator: str | None, decimal: str
) -> tuple[_Floats, int, list[int], tuple[list[str], list[int]] | list[float] | None]: ...
def fill_gaps(series: _Series, padded: bool | None, run: _Run) -> tuple[list[_Floats], bool]: ...
def case_weights(
    series: _Series, targets: _Targets, sample_weight: _Floats | None, class_weight: str, run: _Run
) -> _Floats: ...
def ridge(
    features: NDArray[np.float32], targets: _Floats, weights: _Floats, alphas: Sequence[float], run: _Run
) -> tuple[_Floats, _Floats, float, _Floats]: ...
def distance(
    x: object, y: object, metric: str, window: object, parameters: dict[str, float]
) -> float | None: ...
def pairwise_distances(
    x: _Series,
    y: _Series | None,
    single: bool,
    metric: str,
    window: object,
    parameters: dict[str, float],
    run: _Run,
) -> NDArray[Any]: ...
