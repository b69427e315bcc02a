"""`WindowedClassifier`, and its live stream."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._errors import InputError, bad_parameter, cases_from
from .._input import Array, CaseList
from .._models import Classifier
from .._named import MiniRocketClassifier
from .._runtime import Run, count_threads, is_whole, running, to_json
from .._targets import accuracy, as_groups
from .recordings import as_recording, as_recordings
from .stretches import Pieces, cut_into_pieces, each_recordings_labels, find_stretches, is_per_step


class WindowedClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of continuous recordings, which it reads in windows.

    A recording is a (channels, steps) array, or a DataFrame with a row for each step, and has any length.
    `X` is a list of them, so that cross-validation splits by recording.

    Parameters
    ----------
    estimator : classifier or None, default=None
        Any of our classifiers but nearest neighbours. None is `MiniRocketClassifier`. It holds the seed, the
        threads and the class weights. After `fit`, `estimator_` is its fitted copy.
    width : int
        The steps in a window. Choose enough to show a class, such as a few cycles of a movement.
    step : int or None, default=None
        How far each window starts after the one before it. None is half the width.
    """

    estimator_: Classifier
    classes_: Array
    n_channels_: int
    channel_names_: list[str] | None

    def __init__(
        self, estimator: Classifier | None = None, width: int | None = None, step: int | None = None
    ) -> None:
        self.estimator = estimator
        self.width = width
        self.step = step

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fits to the windows that have one label throughout.

        `y` has, for each recording, one label or one for each step. None, NaN or "" leaves a step unlabelled.

        The fit judges itself by leaving out whole recordings or, with `groups`, each one's person or machine.
        """
        estimator = self._unfitted_estimator()
        windowing = self._asked_windowing()
        recordings = as_recordings(X, None)
        stretches = find_stretches(y, recordings.lengths)
        targets = estimator._targets(stretches.labels)
        group_numbers = as_groups(groups)
        if group_numbers is not None:
            count = len(recordings.lengths)
            if len(group_numbers) != count:
                problem = f"has {len(group_numbers)} items for {count} recordings; give one for each"
                raise InputError(problem, parameter="groups")
            group_numbers = group_numbers[stretches.places[:, 0]]

        grouped = (targets.for_crate, group_numbers)
        with running(estimator.n_jobs, estimator.verbose, "fit") as run:
            fitted = _core.Windowed.fit(
                estimator._recipe(), windowing, recordings.series, stretches.places, grouped, run
            )
        notes = estimator._fit_notes(None) | targets.notes
        return self._adopt(
            estimator._adopt(fitted.model(), notes, recordings.channel_names), fitted.settings()
        )

    def predict_proba(self, X: Any) -> Array:
        """For each recording, the mean of its windows' probabilities, as (recordings, classes)."""
        with self._applying("predict") as (model, run):
            return model.probabilities(as_recordings(X, self.channel_names_).series, run)

    def predict(self, X: Any) -> Array:
        """Each recording's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def timeline(self, x: Any) -> Any:
        """The segments of one recording, as a DataFrame of `start`, `stop`, `label` and `confidence`.

        They are counted in steps from 0, `stop` is exclusive, and there are no holes. The windows' classes
        are smoothed, so that a class changes only where the evidence lasts. `confidence` is the mean
        probability that a segment's windows give its label.
        """
        check_is_fitted(self)
        try:
            return self._timeline(as_recording(x, self.channel_names_, "x"))
        except InputError as error:
            if error.case is not None:  # There is only the one.
                error.case = None
                error.parameter = "x"
            raise

    def stream(self) -> Stream:
        """A live recording, to which chunks of steps are pushed as they come."""
        with self._applying("stream") as (model, _):
            return Stream(model.stream(), self.estimator_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the recordings that are right or, with labels for each step, of the labelled steps."""
        check_is_fitted(self)
        recordings = as_recordings(X, self.channel_names_)
        if not any(map(is_per_step, each_recordings_labels(y, len(recordings.lengths)))):
            return accuracy(y, self.predict(X), sample_weight)

        pieces = self._compare_steps(X, y)
        weights = pieces.steps
        if sample_weight is not None:
            weights = weights * np.asarray(sample_weight)[pieces.recordings]
        return accuracy(pieces.true, pieces.predicted, weights)

    def save(self, path: str | PathLike[str], channel_names: Sequence[str] | None = None) -> None:
        """Writes one safetensors file that `load` and the Rust crate both open, atomically."""
        with self._applying("save") as (model, _):
            model.save(path, self.estimator_._metadata(channel_names))

    def _compare_steps(self, X: Any, y: Any) -> Pieces:
        """The labels of `y` beside those of the timelines."""
        series, lengths, _ = as_recordings(X, self.channel_names_)
        timelines = []
        for number, x in enumerate(series.cases if isinstance(series, CaseList) else series):
            with cases_from(number):
                timelines.append(self._timeline(x))
        return cut_into_pieces(find_stretches(y, lengths), timelines)

    def _timeline(self, recording: Array) -> Any:
        import pandas as pd

        with self._applying("timeline") as (model, run):
            starts, stops, classes, confidences = model.timeline(CaseList([recording]), run)
        columns = {"start": starts, "stop": stops, "label": self.classes_[classes], "confidence": confidences}
        return pd.DataFrame(columns)

    def _unfitted_estimator(self) -> Classifier:
        if self.estimator is None:
            return MiniRocketClassifier()
        if not isinstance(self.estimator, Classifier):
            raise bad_parameter("estimator", "one of our classifiers but nearest neighbours", self.estimator)
        copy: Classifier = clone(self.estimator)
        return copy

    def _asked_windowing(self) -> str:
        if self.width is None or not is_whole(self.width):
            raise bad_parameter("width", "the whole number of steps in a window", self.width)
        step = (self.width + 1) // 2 if self.step is None else self.step
        return to_json({"width": self.width, "step": step})

    def _adopt(self, estimator: Classifier, settings: str) -> Self:
        """Takes on a fitted classifier of windows. `settings` are what the crate keeps beside it."""
        self.estimator_ = estimator
        self._settings = settings
        self.classes_ = estimator.classes_
        self.n_channels_ = estimator.n_channels_
        self.channel_names_ = estimator.channel_names_
        return self

    @contextmanager
    def _applying(self, task: str) -> Iterator[tuple[_core.Windowed, Run]]:
        """The crate's model and the threads for a call."""
        check_is_fitted(self)
        estimator = self.estimator_
        shows_progress = estimator.verbose and task in ("predict", "timeline")
        with running(estimator.n_jobs, shows_progress, task) as run:
            yield _core.Windowed(estimator._fitted, self._settings), run


class Stream:
    """A live recording, made by `WindowedClassifier.stream`. It holds less than one window of it."""

    def __init__(self, stream: _core.Stream, estimator: Classifier) -> None:
        self._stream = stream
        self._channels = estimator.n_channels_
        self._channel_names = estimator.channel_names_
        self._run = (count_threads(estimator.n_jobs), None)

    def push(self, chunk: Any) -> Array:
        """Adds some steps, and gives the (windows, classes) probabilities of the windows that they complete.

        `chunk` is (channels, steps), a DataFrame with a row for each step, or one step's value for each
        channel. Window number i covers the `width` steps from ``i * step`` on, however the recording is cut
        into chunks. One that is mostly gaps gets even probabilities. After an error, the stream is as if the
        chunk had not been pushed.
        """
        if self._channels > 1 and hasattr(chunk, "to_frame"):  # A frame's row has its channels' names.
            chunk = chunk.to_frame().T
        steps = as_recording(chunk, self._channel_names, "chunk")
        is_one_step = steps.shape == (1, self._channels) and np.ndim(chunk) == 1
        if is_one_step:
            steps = steps.T
        return self._stream.push(steps[None], self._run)
