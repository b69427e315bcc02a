"""Fast time-series classification and regression: SPROCKET, the ROCKET family and elastic distances."""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from ._baselines import QuantClassifier
from ._committee import CommitteeClassifier, CommitteeRegressor
from ._core import VERSION as _VERSION
from ._core import simd_level
from ._detector import NoveltyDetector
from ._distances import alignment, distance, pairwise_distances
from ._ensemble import EnsembleClassifier, EnsembleRegressor
from ._files import load, read
from ._named import (
    HydraClassifier,
    MiniRocketClassifier,
    MultiRocketClassifier,
    RocketClassifier,
    SprocketClassifier,
    SprocketRegressor,
)
from ._neighbors import NearestNeighborClassifier
from ._tables import from_long, read_table
from ._transformers import KGMTP, Hydra, MiniRocket, MultiRocket, Quant, Rocket, Shapelets, Sprocket, Words
from ._windowed import WindowedClassifier

__version__ = _VERSION
__all__ = [
    "KGMTP",
    "CommitteeClassifier",
    "CommitteeRegressor",
    "EnsembleClassifier",
    "EnsembleRegressor",
    "Hydra",
    "HydraClassifier",
    "MiniRocket",
    "MiniRocketClassifier",
    "MultiRocket",
    "MultiRocketClassifier",
    "NearestNeighborClassifier",
    "NoveltyDetector",
    "Quant",
    "QuantClassifier",
    "Rocket",
    "RocketClassifier",
    "Shapelets",
    "Sprocket",
    "SprocketClassifier",
    "SprocketRegressor",
    "WindowedClassifier",
    "Words",
    "alignment",
    "distance",
    "from_long",
    "load",
    "pairwise_distances",
    "read",
    "read_table",
    "simd_level",
]


def __getattr__(name: str) -> _ModuleType:
    if name in {"aeon", "dask", "datasets", "inspection", "plot", "sktime"}:
        return _import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
