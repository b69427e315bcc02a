"""Each group of estimator parameters, declared and documented once.

An estimator inherits the groups that it takes. `dataclass` writes its `__init__`, and its docstring gains
theirs.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from inspect import cleandoc, get_annotations
from typing import Any, ClassVar, TypeVar, dataclass_transform

import numpy as np

from ._core import DEFAULT_MAX_MEMORY, default_metric

T = TypeVar("T")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def parameters(cls: type[T]) -> type[T]:
    """Marks a group of parameters that may be passed by position."""
    return dataclass(repr=False, eq=False)(cls)


@dataclass_transform(eq_default=False, kw_only_default=True)
def keywords(cls: type[T]) -> type[T]:
    """Marks a group of parameters that must be passed by name."""
    return dataclass(repr=False, eq=False, kw_only=True)(cls)


@dataclass_transform(eq_default=False)
def estimator(cls: type[T]) -> type[T]:
    """Completes a public estimator from the groups that it inherits."""
    groups = [cleandoc(base.__doc__ or "") for base in cls.__mro__ if base.__name__.endswith("Parameters")]
    cls.__doc__ = "\n".join(
        [cleandoc(cls.__doc__ or ""), "", "Parameters", "----------", *filter(None, groups)]
    )
    return parameters(cls)


@keywords
class RunParameters:
    """
    n_jobs : int or None, default=-1
        Threads. -1 is every core that the process may use, capped by RAYON_NUM_THREADS or
        OMP_NUM_THREADS; None follows joblib. Results do not depend on it.
    verbose : bool, default=False
        Whether to show a progress bar.
    """

    n_jobs: int | None = -1
    verbose: bool = False


@keywords
class FitParameters(RunParameters):
    """
    lengths : {None, "pad", "resample"}, default=None
        How shorter series are brought to the longest training length; longer ones are shrunk. None pads
        if the training lengths differ, and otherwise refuses any other length.
    random_state : int, RandomState or None, default=None
        The seed. None draws a fresh one.
    """

    lengths: str | None = None
    random_state: int | np.random.RandomState | None = None


@keywords
class HeadParameters:
    """
    alphas : sequence of float or None, default=None
        The ridge penalties, of which exact leave-one-out chooses one. None is 13 from 1e-4 to 100.
    max_memory : int, default=4 GiB
        The most bytes that `fit` may take beyond its input.
    """

    alphas: Sequence[float] | None = None
    max_memory: float = DEFAULT_MAX_MEMORY


@keywords
class ClassParameters:
    """
    class_weight : dict, "balanced" or None, default=None
        A weight for each class, which multiplies `sample_weight`.
    """

    class_weight: Mapping[Any, float] | str | None = None


@keywords
class MethodParameters:
    """
    normalize : bool
        Whether to z-normalise each channel of each series first. It defaults to True for ROCKET alone.
    """

    normalize: bool = False

    _method: ClassVar[str]
    _own: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, method: str | None = None, **others: Any) -> None:
        super().__init_subclass__(**others)
        if method:
            cls._method, cls._own = (
                method,
                tuple(name for name in get_annotations(cls) if name != "normalize"),
            )

    def _settings(self) -> dict[str, Any]:
        """The transform's settings, as the crate names them."""
        return {name: getattr(self, name) for name in self._own}

    @classmethod
    def _arguments(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """The inverse of `_settings`."""
        return settings

    def _member(self, seed: int | None, share: float | None = None) -> dict[str, Any]:
        return {
            "method": {self._method: self._settings()},
            "normalize": self.normalize,
            "share": share,
            "seed": seed,
        }


@parameters
class SprocketParameters(MethodParameters, method="sprocket"):
    """
    n_kernels : int, default=512
        The number of random kernels.
    distance : str or dict, default="msm"
        "euclidean", "dtw", "wdtw", "adtw", "erp", "twe" or "msm". A dict such as
        ``{"twe": 300, "euclidean": 600}`` gives each that many kernels, in place of `n_kernels`.
    distance_params : dict or None, default=None
        The distance's parameters, as in `pairwise_distances`. With several distances, a dict for each.
    window : int, float, "sqrt" or None, default="sqrt"
        The band, as in `pairwise_distances`.
    n_prototypes : int or None, default=None
        Prototypes for each kernel, at most one for each training case. None is ceil(log4(cases)).
    selection : {"random", "stratified", "kmeans++"}, default="random"
        How the prototypes are drawn.
    activation_std : float or None, default=3.0
        The standard deviation that each kernel's activations are scaled to. None leaves them as drawn.
    """

    n_kernels: int = 512
    distance: str | Mapping[str, int] = "msm"
    distance_params: Mapping[str, Any] | None = None
    window: int | float | str | None = "sqrt"
    n_prototypes: int | None = None
    selection: str = "random"
    activation_std: float | None = 3.0

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings()
        distance, given = settings["distance"], settings.pop("distance_params") or {}
        if not isinstance(given, Mapping):
            raise TypeError(f"distance_params must be a dict, but is {given!r}")
        if isinstance(distance, str):
            return {**settings, "distance": {"name": distance, "parameters": given}, "mix": []}
        if not isinstance(distance, Mapping) or not distance:
            raise ValueError(
                f"distance must be a name, or a dict of names and kernel counts, but is {distance!r}"
            )
        if unknown := set(given) - set(distance):
            raise ValueError(
                f"distance_params needs a dict for each of {list(distance)}, but has {list(unknown)}"
            )
        mix = [({"name": name, "parameters": given.get(name, {})}, count) for name, count in distance.items()]
        return {**settings, "distance": mix[0][0], "mix": mix}

    @classmethod
    def _arguments(cls, settings: dict[str, Any]) -> dict[str, Any]:
        def changed(metric: dict[str, Any]) -> dict[str, Any]:
            return {} if metric == json.loads(default_metric(metric["name"])) else dict(metric["parameters"])

        arguments = dict(settings)
        distance, given = settings["distance"]["name"], changed(settings["distance"])
        if mix := arguments.pop("mix"):
            distance = {metric["name"]: count for metric, count in mix}
            given = {metric["name"]: changed(metric) for metric, _ in mix if changed(metric)}
        return {**arguments, "distance": distance, "distance_params": given or None}


@parameters
class RocketParameters(MethodParameters, method="rocket"):
    """
    n_kernels : int, default=10000
        The number of random kernels. Each gives two features.
    padding : {"zeros", "circular"}, default="zeros"
        With "circular", kernels wrap around, and a circular shift changes no feature.
    """

    n_kernels: int = 10_000
    padding: str = "zeros"
    normalize: bool = field(default=True, kw_only=True)


@parameters
class MiniRocketParameters(MethodParameters, method="minirocket"):
    """
    n_kernels : int, default=10000
        The number of features, rounded down to a multiple of 84.
    """

    n_kernels: int = 10_000


@parameters
class MultiRocketParameters(MethodParameters, method="multirocket"):
    """
    n_kernels : int, default=6250
        An eighth of the number of features, rounded down to a multiple of 84.
    """

    n_kernels: int = 6_250


@parameters
class HydraParameters(MethodParameters, method="hydra"):
    """
    n_groups : int, default=64
        Groups of eight competing kernels for each dilation. It must be even.
    """

    n_groups: int = 64


class QuantParameters(MethodParameters, method="quant"):
    pass
