"""Explaining one prediction."""

from typing import Any, Literal

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._errors import InputError, bad_parameter
from .._input import Array, as_case
from .._masks import is_list
from .._models import Model
from .._runtime import is_whole
from .._windowed import WindowedClassifier
from ._occlusion import InFrequency, InTime

_OCCLUSIONS: dict[str, type[InTime | InFrequency]] = {"time": InTime, "frequency": InFrequency}
# The values of occluded copies that are held at once.
_BATCH_VALUES = 8_000_000


def _outputs(model: Any, X: Array) -> Array:
    """(cases, classes) scores that are highest for the predicted class, or (cases, targets) values."""
    if hasattr(model, "class_distances"):
        return -np.asarray(model.class_distances(X))
    if isinstance(model, Model):
        # Hiding a stretch makes a series strange, which is no evidence for or against any class.
        if X.shape[-1] == model.length_ or len(X) == 1:
            scores = model._plain_scores(X)
        else:
            # A model refuses several cases that all have one other length, so one of its own goes along.
            scores = model._plain_scores([*X, np.zeros((model.n_channels_, model.length_))])[:-1]
        if len(getattr(model, "classes_", ())) == 2:
            return np.hstack([-scores, scores])
        return scores
    outputs = model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)
    return np.reshape(outputs, (len(X), -1))


def _neutral(model: Any, x: Array) -> Array:
    """For each channel, the value that tells the model nothing: the training mean."""
    if hasattr(model, "channel_means_"):
        return np.asarray(model.channel_means_)
    for transform in model.transforms_:
        if not transform.normalize:
            return np.asarray(transform.state_["channel_means"])
    return np.asarray(np.nanmean(x, axis=1))


def _class_index(model: Any, name: Any) -> int:
    """The place in `classes_` of the class that is `name`, or is written so."""
    classes = list(getattr(model, "classes_", ()))
    for index, label in enumerate(classes):
        if str(label) == str(name) or (not isinstance(name, str) and label == name):
            return index
    names = [str(label) for label in classes]
    raise bad_parameter("target", f"an index, or one of the classes {names}" if classes else "an index", name)


def _contrast(model: Any, x: Array, outputs: int, target: Any) -> Array:
    """The weights on the outputs that give a class's lead over the others, or one target's value."""
    is_classifier = hasattr(model, "classes_")
    if target is None and is_classifier:
        predicted = model.predict(x[None])[0]
        target = list(model.classes_).index(predicted)
    elif target is None:
        target = 0
    elif not is_whole(target):
        target = _class_index(model, target)
    if not 0 <= target < outputs:
        raise bad_parameter("target", f"from 0 to {outputs - 1}", target)
    contrast = np.zeros(outputs)
    if is_classifier:
        contrast[:] = -1 / (outputs - 1)
    contrast[target] = 1
    return contrast


def explain(
    model: Any,
    x: Any,
    *,
    target: Any = None,
    width: int | None = None,
    by: Literal["time", "frequency"] = "time",
) -> Any:
    """How much each point of a series supports the prediction, as (channels, length).

    Stretches of each channel are replaced in turn by the channel's training mean. A point's value is the mean
    fall, over the stretches that cover it, in the predicted class's lead over the other classes, or in a
    regressor's prediction. A negative value is evidence against.

    Parameters
    ----------
    x : one series, or a batch
        A (cases, channels, length) array gives such an array, and a list of (channels, length) arrays a list.
        For a `WindowedClassifier`, a series is one window.
    target : class, int or None
        Another class than the predicted one, by its name. An int is the index of a class, or of a regressor's
        target, so name a class that is a number as text, such as "7".
    width : int or None
        The points in a stretch. None takes three widths, from a sixteenth of the length to a quarter.
    by : {"time", "frequency"}
        With "frequency", bands are taken out of the spectrum instead. The result has a value for each of
        ``np.fft.rfftfreq(length)``, and `width` counts those.
    """
    check_is_fitted(model)
    if by not in _OCCLUSIONS:
        raise bad_parameter("by", '"time" or "frequency"', by)
    if width is not None and not (is_whole(width) and width >= 1):
        raise bad_parameter("width", "None, or a whole number from 1", width)
    if isinstance(model, WindowedClassifier):
        model = model.estimator_
    if not _is_batch(x):
        return _explain_one(model, x, target, width, by)

    found = []
    for number, case in enumerate(x):
        try:
            found.append(_explain_one(model, case, target, width, by))
        except InputError as error:
            if error.parameter != "target":
                error.case = number
            raise
    return found if is_list(x) else np.stack(found)


def _is_batch(x: Any) -> bool:
    if is_list(x):
        return len(x) > 0 and np.ndim(x[0]) == 2
    return np.ndim(x) == 3 and len(x) > 0


def _explain_one(model: Any, x: Any, target: Any, width: int | None, by: str) -> Array:
    x = as_case(x).astype(np.float64)
    whole = _outputs(model, x[None])[0]
    contrast = _contrast(model, x, len(whole), target)
    occlusion = _OCCLUSIONS[by](x, _neutral(model, x), width)

    total_falls = np.zeros(occlusion.shape)
    covers = np.zeros(occlusion.shape)
    batch_size = max(1, _BATCH_VALUES // x.size)
    for first in range(0, len(occlusion.stretches), batch_size):
        batch = occlusion.stretches[first : first + batch_size]
        copies = np.repeat(x[None], len(batch), axis=0)
        for copy, stretch in zip(copies, batch, strict=True):
            occlusion.hide(copy, stretch)
        falls = (whole - _outputs(model, copies)) @ contrast
        for fall, stretch in zip(falls, batch, strict=True):
            total_falls[stretch] += fall
            covers[stretch] += 1
    return np.asarray(total_falls / np.maximum(covers, 1))
