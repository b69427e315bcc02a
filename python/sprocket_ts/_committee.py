"""Any transforms, each under its own head, joined by a vote."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._composite import Composite
from ._defaults import COMMITTEE_HEADS, COMMITTEE_MEMBERS, MAX_MEMORY
from ._docstrings import documented
from ._input import Array
from ._models import Classifier, Regressor
from ._runtime import Seed
from ._targets import ClassWeight
from ._transformer_base import Transformer


class _Committee(Composite):
    _default_members = COMMITTEE_MEMBERS

    weights_: Array

    def _members(self) -> dict[str, Any]:
        settings = super()._members()
        heads = []
        for place, member in enumerate(settings["members"]):
            [method] = member["method"]
            heads.append(COMMITTEE_HEADS[method] | {"members": [place]})
        return settings | {"heads": heads}

    def _set_outputs(self, facts: dict[str, Any], notes: dict[str, Any]) -> None:
        # Each head has a penalty of its own, so none is the model's.
        super()._set_outputs(facts | {"alpha": None}, notes)
        self.weights_ = np.array(facts["vote_weights"])


@documented()
class CommitteeClassifier(_Committee, Classifier):
    """Several transforms, each under its own head, whose probabilities are averaged. The most accurate model.

    `Quant` is read by extra trees, and any other transform by ridge. After `fit`, `weights_` has each
    member's say, in the order of `transforms_`. They sum to 1.

    Parameters
    ----------
    transforms : transformer, list of transformers or None
        None is ``[KGMTP(), Shapelets(), Words(), Hydra(), Sprocket(48), Quant()]``, shrunk if need be to fit
        in `max_memory`. Members are named as by `make_pipeline`, so ``sprocket__n_kernels`` can be set and
        searched. Each keeps its own `normalize` and any `random_state`; `lengths` and `n_jobs` are the
        committee's.
    """

    def __init__(
        self,
        transforms: Transformer | Sequence[Transformer] | None = None,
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
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
        self.class_weight = class_weight


@documented(like=CommitteeClassifier)
class CommitteeRegressor(_Committee, Regressor):
    """As `CommitteeClassifier`, for one or several targets. The heads' predictions are averaged."""

    def __init__(
        self,
        transforms: Transformer | Sequence[Transformer] | None = None,
        *,
        n_jobs: int | None = -1,
        verbose: bool = False,
        lengths: str | None = None,
        random_state: Seed = None,
        alphas: Sequence[float] | None = None,
        max_memory: float = MAX_MEMORY,
    ) -> None:
        self.transforms = transforms
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.lengths = lengths
        self.random_state = random_state
        self.alphas = alphas
        self.max_memory = max_memory
