"""The transformers: series in, unscaled float32 features out.

A transform of the crate needs one class here. `Transformer` finds it by its `_method`.
"""

from collections.abc import Mapping
from typing import Any

from ._defaults import METRIC_PARAMETERS, defaults_of
from ._docstrings import documented
from ._errors import InputError, bad_parameter
from ._runtime import Seed
from ._transformer_base import Transformer

SPROCKET = defaults_of("sprocket")


@documented()
class Sprocket(Transformer):
    """Elastic distances to prototypes, under each of many random kernels (arXiv:2512.08246).

    Parameters
    ----------
    n_kernels : int
        The number of random kernels.
    distance : str or dict
        "euclidean", "dtw", "wdtw", "adtw", "erp", "twe" or "msm". A dict such as
        ``{"twe": 300, "euclidean": 600}`` gives each that many kernels, in place of `n_kernels`.
    distance_params : dict or None
        The distance's parameters, as in `pairwise_distances`. With several distances, a dict for each.
    window : int, float, "sqrt" or None
        The band, as in `pairwise_distances`.
    n_prototypes : int or None
        Prototypes for each kernel, at most one for each blend or case. None is ceil(log4(cases)).
    selection : {"blend", "random", "stratified", "kmeans++"}
        How the prototypes are drawn. A blend is the mean of at least three near cases. The other ways
        take the cases themselves, which can then be read back from the fitted model.
    activation_std : float or None
        The standard deviation that each kernel's activations are scaled to. None leaves them as the paper
        has them: not scaled, not pooled on long series, and not rounded to 16 bits.
    """

    _method = "sprocket"

    def __init__(
        self,
        n_kernels: int = SPROCKET["n_kernels"],
        distance: str | Mapping[str, int] = SPROCKET["distance"]["name"],
        distance_params: Mapping[str, Any] | None = None,
        window: int | float | str | None = SPROCKET["window"],
        n_prototypes: int | None = SPROCKET["n_prototypes"],
        selection: str = SPROCKET["selection"],
        activation_std: float | None = SPROCKET["activation_std"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = SPROCKET["normalize"],
    ) -> None:
        self.n_kernels = n_kernels
        self.distance = distance
        self.distance_params = distance_params
        self.window = window
        self.n_prototypes = n_prototypes
        self.selection = selection
        self.activation_std = activation_std
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize

    def _uses_labels(self) -> bool:
        return self.selection == "stratified"

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings()
        parameters = settings.pop("distance_params") or {}
        if not isinstance(parameters, Mapping):
            raise TypeError(f"distance_params must be a dict, but is {parameters!r}")
        if isinstance(self.distance, str):
            settings["distance"] = {"name": self.distance, "parameters": parameters}
            settings["mix"] = []
        else:
            settings["mix"] = _mix(self.distance, parameters)
            settings["distance"] = settings["mix"][0][0]  # The crate ignores it, but needs one.
        return settings

    @classmethod
    def _arguments(cls, settings: dict[str, Any]) -> dict[str, Any]:
        arguments = dict(settings)
        mix = arguments.pop("mix")
        if not mix:
            arguments["distance"] = settings["distance"]["name"]
            arguments["distance_params"] = _changed_parameters(settings["distance"])
            return arguments
        counts = {}
        parameters = {}
        for metric, count in mix:
            counts[metric["name"]] = count
            changed = _changed_parameters(metric)
            if changed:
                parameters[metric["name"]] = changed
        arguments["distance"] = counts
        arguments["distance_params"] = parameters or None
        return arguments


def _mix(counts: Any, parameters: Mapping[str, Any]) -> list[tuple[dict[str, Any], int]]:
    """Several distances as the crate takes them: each with its parameters, and its number of kernels."""
    if not isinstance(counts, Mapping) or not counts:
        raise bad_parameter("distance", "a name, or a dict of names and kernel counts", counts)
    unknown = [name for name in parameters if name not in counts]
    if unknown:
        problem = f"needs a dict for each of {list(counts)}, but has {unknown}"
        raise InputError(problem, parameter="distance_params")
    mix = []
    for name, count in counts.items():
        metric = {"name": name, "parameters": parameters.get(name, {})}
        mix.append((metric, count))
    return mix


def _changed_parameters(metric: dict[str, Any]) -> dict[str, float] | None:
    """A distance's parameters, or None if they are its defaults."""
    if metric["parameters"] == METRIC_PARAMETERS[metric["name"]]:
        return None
    return dict(metric["parameters"])


ROCKET = defaults_of("rocket")


@documented()
class Rocket(Transformer):
    """Each random kernel's proportion of positive values and maximum (arXiv:1910.13051).

    Parameters
    ----------
    n_kernels : int
        The number of random kernels. Each gives two features.
    padding : {"zeros", "circular"}
        With "circular", kernels wrap around, and a circular shift changes no feature.
    """

    _method = "rocket"

    def __init__(
        self,
        n_kernels: int = ROCKET["n_kernels"],
        padding: str = ROCKET["padding"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = ROCKET["normalize"],
    ) -> None:
        self.n_kernels = n_kernels
        self.padding = padding
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize


MINIROCKET = defaults_of("minirocket")


@documented()
class MiniRocket(Transformer):
    """Proportions of positive values under 84 fixed kernels (arXiv:2012.08791).

    Parameters
    ----------
    n_kernels : int
        The number of features, rounded down to a multiple of 84.
    """

    _method = "minirocket"

    def __init__(
        self,
        n_kernels: int = MINIROCKET["n_kernels"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = MINIROCKET["normalize"],
    ) -> None:
        self.n_kernels = n_kernels
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize


MULTIROCKET = defaults_of("multirocket")


@documented()
class MultiRocket(Transformer):
    """MiniRocket's kernels on the series and its difference, pooled four ways (arXiv:2102.00457).

    Parameters
    ----------
    n_kernels : int
        An eighth of the number of features, rounded down to a multiple of 84.
    """

    _method = "multirocket"

    def __init__(
        self,
        n_kernels: int = MULTIROCKET["n_kernels"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = MULTIROCKET["normalize"],
    ) -> None:
        self.n_kernels = n_kernels
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize


KG_MTP = defaults_of("kgmtp")


@documented()
class KGMTP(Transformer):
    """Fixed kernels on the series, its difference and its Hilbert transform, pooled and competing (KG-MTP).

    Parameters
    ----------
    n_features : int
        The number of pooled features, rounded down to a multiple of 930. The competition adds 124 for each
        dilation of each view.
    """

    _method = "kgmtp"

    def __init__(
        self,
        n_features: int = KG_MTP["n_features"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = KG_MTP["normalize"],
    ) -> None:
        self.n_features = n_features
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize


HYDRA = defaults_of("hydra")


@documented()
class Hydra(Transformer):
    """Tallies of competing random kernels (arXiv:2203.13652).

    Parameters
    ----------
    n_groups : int
        Groups of eight competing kernels for each dilation. It must be even.
    """

    _method = "hydra"

    def __init__(
        self,
        n_groups: int = HYDRA["n_groups"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = HYDRA["normalize"],
    ) -> None:
        self.n_groups = n_groups
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize


SHAPELETS = defaults_of("shapelets")


@documented()
class Shapelets(Transformer):
    """Distances to random dilated shapelets, after RDST (arXiv:2109.13514).

    Parameters
    ----------
    n_shapelets : int
        Stretches of 11 points, cut from blends of training cases. Each gives three features.
    """

    _method = "shapelets"

    def __init__(
        self,
        n_shapelets: int = SHAPELETS["n_shapelets"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = SHAPELETS["normalize"],
    ) -> None:
        self.n_shapelets = n_shapelets
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize


WORDS = defaults_of("words")


@documented()
class Words(Transformer):
    """Counts of words spelt from the spectra of dilated windows, after WEASEL 2 (arXiv:2301.10194).

    Parameters
    ----------
    n_configurations : int
        Random choices of a channel, a window and a word length. Each gives up to 512 features.
    """

    _method = "words"

    def __init__(
        self,
        n_configurations: int = WORDS["n_configurations"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = WORDS["normalize"],
    ) -> None:
        self.n_configurations = n_configurations
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize


QUANT = defaults_of("quant")


@documented()
class Quant(Transformer):
    """Quantiles of intervals of the series, its differences and its spectrum (arXiv:2308.00928)."""

    _method = "quant"

    def __init__(
        self,
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        normalize: bool = QUANT["normalize"],
    ) -> None:
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.normalize = normalize
