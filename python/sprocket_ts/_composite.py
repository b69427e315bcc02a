"""What the ensemble, the committee and the detector share: members that are given as transformers."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from ._base import NativeEstimator
from ._errors import bad_parameter
from ._runtime import draw_seed
from ._transformer_base import Transformer, from_member


class Composite(NativeEstimator):
    """An estimator whose members are given as transformers, with parameters that can be set by name."""

    transforms: Transformer | Sequence[Transformer] | None
    # The members that `transforms=None` stands for, as the crate gives them.
    _default_members: ClassVar[list[dict[str, Any]]]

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
            return [from_member(member) for member in self._default_members]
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
        """Each member's share of its head's variance."""
        return [None] * count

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
