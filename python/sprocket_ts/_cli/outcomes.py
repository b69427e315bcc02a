"""What a model said of test cases, beside the truth."""

from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._input import Array
from .data import Data
from .errors import CommandError
from .measures import measure_classes, measure_labels, measure_values
from .models import outputs


class Outcome(NamedTuple):
    truth: Array
    # A regressor's predictions, a classifier's probabilities, or the labels of a timeline.
    found: Array
    # For a timeline, the steps that each stands for.
    steps: Array | None = None


def outcome(model: Any, test: Data, classes: Array | None) -> Outcome:
    """`classes` are text, and hold all of the model's. In regression there are none."""
    if classes is None:
        return Outcome(test.y, outputs(model, test))
    if test.has_step_labels():
        with test.naming_cases():
            pieces = model._compare_steps(test.X, test.y)
        return Outcome(_spelt_as(classes, pieces.true), pieces.predicted.astype(str), pieces.steps)
    probabilities = np.zeros((len(test.y), len(classes)))
    probabilities[:, np.searchsorted(classes, model.classes_.astype(str))] = outputs(model, test)
    return Outcome(_spelt_as(classes, test.y), probabilities)


def measure(outcomes: list[Outcome], classes: Array | None) -> dict[str, Any]:
    """The measures of all `outcomes` together."""
    truth = np.concatenate([own.truth for own in outcomes])
    found = np.concatenate([own.found for own in outcomes])
    if classes is None:
        return measure_values(truth, found)
    each_steps = [own.steps for own in outcomes if own.steps is not None]
    if not each_steps:
        return measure_classes(truth, found, classes)
    steps = np.concatenate(each_steps)
    return {"steps": int(steps.sum())} | measure_labels(truth, found, steps, classes)


def check_test_classes(classes: Array, test: Data, source: str) -> None:
    """Checks that `test` has any of the `classes` of `source`."""
    if test.has_real_targets():
        raise CommandError(
            f"{source} has classes, but {test.name} has real targets; pass --regression if both do"
        )
    labels = test.classes()
    if len(labels) == 0:
        raise CommandError(f"{test.name} has no labels")
    if not np.isin(_spelt_as(classes, labels), classes).any():
        raise CommandError(f"no label of {test.name}, such as {str(labels[0])!r}, is in {source}")


def _spelt_as(classes: Array, labels: Any) -> Array:
    """The labels, each spelt as the one of the `classes` that it stands for, if any."""
    names = _core.class_names([*classes.tolist(), *map(str, labels)])
    by_name = dict(zip(names, classes.tolist(), strict=False))
    return np.array([by_name.get(name, name) for name in names[len(classes) :]])
