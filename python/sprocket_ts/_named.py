"""The models that are one transform under the ridge head."""

from typing import Any

from ._models import Classifier, Regressor
from ._parameters import (
    HydraParameters,
    MethodParameters,
    MiniRocketParameters,
    MultiRocketParameters,
    RocketParameters,
    SprocketParameters,
    estimator,
)


class _OneMember(MethodParameters):
    def _members(self) -> dict[str, Any]:
        return {"members": [self._member(seed=None)], "shrink": False}


@estimator
class SprocketClassifier(SprocketParameters, _OneMember, Classifier):
    """`Sprocket` under the ridge head."""


@estimator
class SprocketRegressor(SprocketParameters, _OneMember, Regressor):
    """`Sprocket` under the ridge head, for one or several targets."""


@estimator
class RocketClassifier(RocketParameters, _OneMember, Classifier):
    """`Rocket` under the ridge head."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn's test series have two points, of which z-normalising leaves only the order.
        tags.classifier_tags.poor_score = True
        return tags


@estimator
class MiniRocketClassifier(MiniRocketParameters, _OneMember, Classifier):
    """`MiniRocket` under the ridge head."""


@estimator
class MultiRocketClassifier(MultiRocketParameters, _OneMember, Classifier):
    """`MultiRocket` under the ridge head."""


@estimator
class HydraClassifier(HydraParameters, _OneMember, Classifier):
    """`Hydra` under the ridge head."""


NAMED = (
    SprocketClassifier,
    SprocketRegressor,
    RocketClassifier,
    MiniRocketClassifier,
    MultiRocketClassifier,
    HydraClassifier,
)
