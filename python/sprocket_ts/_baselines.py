"""QUANT under extra trees, as its paper has it."""

from typing import Any

from ._defaults import MAX_MEMORY
from ._docstrings import documented
from ._models import Classifier
from ._named import NamedModel
from ._neighbors import NearestNeighborClassifier
from ._released_trees import migrate
from ._runtime import Seed
from ._targets import ClassWeight
from ._transformers import QUANT, Quant

# Pickles of release 0.1.0 look for both classes here.
__all__ = ["NearestNeighborClassifier", "QuantClassifier"]


@documented()
class QuantClassifier(NamedModel, Classifier):
    """`Quant` under 200 extra trees."""

    _transformer = Quant
    alphas = None

    def __init__(
        self,
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        max_memory: float = MAX_MEMORY,
        class_weight: ClassWeight = None,
        normalize: bool = QUANT["normalize"],
    ) -> None:
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.max_memory = max_memory
        self.class_weight = class_weight
        self.normalize = normalize

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "transforms_" in state:
            state = migrate(state)
        super().__setstate__({"max_memory": MAX_MEMORY} | state)

    def _members(self) -> dict[str, Any]:
        trees = {"members": [0], "prior": 1.0, "learner": {"trees": 200}}
        return super()._members() | {"heads": [trees]}
