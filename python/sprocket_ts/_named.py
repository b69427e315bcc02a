"""The models that are one transform under one head."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from ._defaults import MAX_MEMORY
from ._docstrings import documented
from ._models import Classifier, Model, Regressor
from ._runtime import Seed
from ._targets import ClassWeight
from ._transformer_base import Transformer
from ._transformers import (
    HYDRA,
    MINIROCKET,
    MULTIROCKET,
    ROCKET,
    SPROCKET,
    Hydra,
    MiniRocket,
    MultiRocket,
    Rocket,
    Sprocket,
)


class NamedModel(Model):
    """A model that takes all the parameters of its one `_transformer`."""

    _transformer: ClassVar[type[Transformer]]

    def _members(self) -> dict[str, Any]:
        arguments = {name: getattr(self, name) for name in self._transformer._get_param_names()}
        member = self._transformer(**arguments)._member(seed=None)
        return {"members": [member], "shrink": False}


def named_models(kind: type[Model]) -> dict[str, type[NamedModel]]:
    """The named models that are a `Classifier`, or a `Regressor`, by their transform's name."""
    return {cls._transformer._method: cls for cls in NamedModel.__subclasses__() if issubclass(cls, kind)}


@documented(like=Sprocket)
class SprocketClassifier(NamedModel, Classifier):
    """`Sprocket` under the ridge head."""

    _transformer = Sprocket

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
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
        class_weight: ClassWeight = None,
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
        self.alphas = alphas
        self.max_memory = max_memory
        self.class_weight = class_weight
        self.normalize = normalize


@documented(like=Sprocket)
class SprocketRegressor(NamedModel, Regressor):
    """`Sprocket` under the ridge head, for one or several targets."""

    _transformer = Sprocket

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
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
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
        self.alphas = alphas
        self.max_memory = max_memory
        self.normalize = normalize


@documented(like=Rocket)
class RocketClassifier(NamedModel, Classifier):
    """`Rocket` under the ridge head."""

    _transformer = Rocket

    def __init__(
        self,
        n_kernels: int = ROCKET["n_kernels"],
        padding: str = ROCKET["padding"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
        class_weight: ClassWeight = None,
        normalize: bool = ROCKET["normalize"],
    ) -> None:
        self.n_kernels = n_kernels
        self.padding = padding
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
        self.class_weight = class_weight
        self.normalize = normalize

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn's test series have two points, of which z-normalising leaves only the order.
        tags.classifier_tags.poor_score = True
        return tags


@documented(like=MiniRocket)
class MiniRocketClassifier(NamedModel, Classifier):
    """`MiniRocket` under the ridge head."""

    _transformer = MiniRocket

    def __init__(
        self,
        n_kernels: int = MINIROCKET["n_kernels"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
        class_weight: ClassWeight = None,
        normalize: bool = MINIROCKET["normalize"],
    ) -> None:
        self.n_kernels = n_kernels
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
        self.class_weight = class_weight
        self.normalize = normalize


@documented(like=MultiRocket)
class MultiRocketClassifier(NamedModel, Classifier):
    """`MultiRocket` under the ridge head."""

    _transformer = MultiRocket

    def __init__(
        self,
        n_kernels: int = MULTIROCKET["n_kernels"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
        class_weight: ClassWeight = None,
        normalize: bool = MULTIROCKET["normalize"],
    ) -> None:
        self.n_kernels = n_kernels
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
        self.class_weight = class_weight
        self.normalize = normalize


@documented(like=Hydra)
class HydraClassifier(NamedModel, Classifier):
    """`Hydra` under the ridge head."""

    _transformer = Hydra

    def __init__(
        self,
        n_groups: int = HYDRA["n_groups"],
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
        class_weight: ClassWeight = None,
        normalize: bool = HYDRA["normalize"],
    ) -> None:
        self.n_groups = n_groups
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
        self.class_weight = class_weight
        self.normalize = normalize
