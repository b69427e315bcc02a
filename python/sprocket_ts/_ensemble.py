"""Any transforms under one ridge head."""

from collections.abc import Sequence
from typing import Any, Self

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from ._models import Classifier, Model, Regressor
from ._parameters import estimator, parameters
from ._runtime import draw_seed
from ._transformers import Hydra, MultiRocket, Sprocket, Transformer


@parameters
class EnsembleParameters:
    """
    transforms : transformer, list of transformers or None, default=None
        None is ``[MultiRocket(), Hydra(), Sprocket()]``, shrunk if need be to fit in `max_memory`. Members
        are named as by `make_pipeline`, so ``sprocket__n_kernels`` can be set and searched. Each keeps its
        own `normalize` and any `random_state`; `lengths` and `n_jobs` are the ensemble's.
    shares : list of float or None, default=None
        Each member's share of the features' variance. None is 2 for MultiRocket and 1 for any other.
    """

    transforms: Transformer | Sequence[Transformer] | None = None
    shares: Sequence[float] | None = None


class _Ensemble(EnsembleParameters, Model):
    def _listed(self) -> list[Any]:
        if self.transforms is None:
            return [MultiRocket(), Hydra(), Sprocket()]
        return list(self.transforms) if isinstance(self.transforms, list | tuple) else [self.transforms]

    def _named(self) -> dict[str, Transformer]:
        members = self._listed()
        usable = members and all(isinstance(member, Transformer) for member in members)
        return dict(make_pipeline(*members).steps) if usable else {}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with each member's as ``name__parameter`` if `deep`."""
        params: dict[str, Any] = super().get_params(deep)
        for name, member in self._named().items() if deep else ():
            params.update({f"{name}__{key}": value for key, value in member.get_params().items()})
        return params

    def set_params(self, **params: Any) -> Self:
        """Sets parameters. Changing a member's replaces `transforms` by a list of changed copies."""
        self.transforms = params.pop("transforms", self.transforms)
        members = self._named()
        for key in list(params):
            name, _, inner = key.partition("__")
            if name in members and inner:
                value = params.pop(key)
                if members[name].get_params().get(inner, self) is not value:
                    members[name] = clone(members[name]).set_params(**{inner: value})
                    self.transforms = list(members.values())
        super().set_params(**params)
        return self

    def _members(self) -> dict[str, Any]:
        members = list(self._named().values())
        if not members:
            raise ValueError(
                f"transforms must be None, or one or more of our transformers, but is {self.transforms!r}"
            )
        shares: Any = [None] * len(members) if self.shares is None else self.shares
        if not hasattr(shares, "__len__") or isinstance(shares, dict | str) or len(shares) != len(members):
            raise ValueError(
                f"shares must be a list of {len(members)} numbers, one for each member, but is {shares!r}"
            )
        seeds = [
            None if member.random_state is None else draw_seed(member.random_state) for member in members
        ]
        listed = [member._member(*own) for member, *own in zip(members, seeds, shares, strict=True)]
        return {"members": listed, "shrink": self.transforms is None}


@estimator
class EnsembleClassifier(_Ensemble, Classifier):
    """Several transforms under one ridge head; by default MultiRocket + HYDRA + SPROCKET."""


@estimator
class EnsembleRegressor(_Ensemble, Regressor):
    """Several transforms under one ridge head, for one or several targets."""
