"""Any transforms under one ridge head."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from ._defaults import ENSEMBLE_MEMBERS, MAX_MEMORY
from ._docstrings import documented
from ._errors import bad_parameter
from ._models import Classifier, Model, Regressor
from ._runtime import Seed, draw_seed
from ._targets import ClassWeight
from ._transformer_base import Transformer, from_member


class _Ensemble(Model):
    """A model whose members are given as transformers, with parameters that can be set by name."""

    transforms: Transformer | Sequence[Transformer] | None
    shares: Sequence[float] | None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with each member's as ``name__parameter`` if `deep`."""
        params: dict[str, Any] = super().get_params(deep)
        if deep:
            for name, member in self._by_name().items():
                for key, value in member.get_params().items():
                    params[f"{name}__{key}"] = value
        return params

    def set_params(self, **params: Any) -> Self:
        """Sets parameters. Changing a member's replaces `transforms` by a list of changed copies."""
        self.transforms = params.pop("transforms", self.transforms)
        members = self._by_name()
        own_params = {}
        for key, value in params.items():
            name, _, member_key = key.partition("__")
            if name not in members or not member_key:
                own_params[key] = value
                continue
            current = members[name].get_params()
            if member_key not in current or current[member_key] is not value:
                members[name] = clone(members[name]).set_params(**{member_key: value})
                self.transforms = list(members.values())
        super().set_params(**own_params)
        return self

    def _listed(self) -> list[Any]:
        """`transforms` as a list, whatever it holds."""
        if self.transforms is None:
            return [from_member(member) for member in ENSEMBLE_MEMBERS]
        if isinstance(self.transforms, list | tuple):
            return list(self.transforms)
        return [self.transforms]

    def _by_name(self) -> dict[str, Transformer]:
        """The members, or nothing if `transforms` is unusable, which only `fit` may refuse."""
        members = self._listed()
        if not members or not all(isinstance(member, Transformer) for member in members):
            return {}
        return dict(make_pipeline(*members).steps)

    def _listed_shares(self, count: int) -> list[float | None]:
        if self.shares is None:
            return [None] * count
        is_list = hasattr(self.shares, "__len__") and not isinstance(self.shares, dict | str)
        if not is_list or len(self.shares) != count:
            raise bad_parameter("shares", f"a list of {count} numbers, one for each member", self.shares)
        return list(self.shares)

    def _members(self) -> dict[str, Any]:
        transformers = list(self._by_name().values())
        if not transformers:
            raise bad_parameter("transforms", "None, or one or more of our transformers", self.transforms)
        shares = self._listed_shares(len(transformers))
        members = []
        for transformer, share in zip(transformers, shares, strict=True):
            seed = None
            if transformer.random_state is not None:
                seed = draw_seed(transformer.random_state)
            members.append(transformer._member(seed, share))
        return {"members": members, "shrink": self.transforms is None}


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
