"""Any transforms under one ridge head."""

from collections.abc import Sequence

from ._composite import Composite
from ._defaults import ENSEMBLE_MEMBERS, MAX_MEMORY
from ._docstrings import documented
from ._errors import bad_parameter
from ._models import Classifier, Regressor
from ._runtime import Seed
from ._targets import ClassWeight
from ._transformer_base import Transformer


class _Ensemble(Composite):
    shares: Sequence[float] | None
    _default_members = ENSEMBLE_MEMBERS

    def _listed_shares(self, count: int) -> list[float | None]:
        if self.shares is None:
            return super()._listed_shares(count)
        is_list = hasattr(self.shares, "__len__") and not isinstance(self.shares, dict | str)
        if not is_list or len(self.shares) != count:
            raise bad_parameter("shares", f"a list of {count} numbers, one for each member", self.shares)
        return list(self.shares)


@documented()
class EnsembleClassifier(_Ensemble, Classifier):
    """Several transforms under one ridge head; by default MultiRocket + HYDRA + SPROCKET.

    Parameters
    ----------
    transforms : transformer, list of transformers or None
        None is ``[MultiRocket(), Hydra(), Sprocket()]``, shrunk if need be to fit in `max_memory`. Members
        are named as by `make_pipeline`, so ``sprocket__n_kernels`` can be set and searched. Each keeps its
        own `normalize` and any `random_state`; `lengths` and `n_jobs` are the ensemble's.
    shares : list of float or None
        Each member's share of the features' variance. None is 2 for MultiRocket and 1 for any other.
    """

    def __init__(
        self,
        transforms: Transformer | Sequence[Transformer] | None = None,
        shares: Sequence[float] | None = None,
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
        class_weight: ClassWeight = None,
    ) -> None:
        self.transforms = transforms
        self.shares = shares
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
        self.class_weight = class_weight


@documented(like=EnsembleClassifier)
class EnsembleRegressor(_Ensemble, Regressor):
    """Several transforms under one ridge head, for one or several targets."""

    def __init__(
        self,
        transforms: Transformer | Sequence[Transformer] | None = None,
        shares: Sequence[float] | None = None,
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
    ) -> None:
        self.transforms = transforms
        self.shares = shares
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
