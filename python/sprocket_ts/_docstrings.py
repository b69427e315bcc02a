"""The text of the parameters that many estimators share, and the decorator that adds it to theirs."""

from collections.abc import Callable
from inspect import cleandoc, signature
from typing import NamedTuple

_HEADING = "\n\nParameters\n----------\n"

_SHARED = """\
n_jobs : int or None
    Threads. -1 is every core that the process may use, within the limits of joblib, threadpoolctl,
    RAYON_NUM_THREADS and OMP_NUM_THREADS; None follows joblib. Results do not depend on it.
verbose : bool
    Whether to show a progress bar.
lengths : {None, "own", "pad", "resample"}
    "own" pools each series over its own length. The others bring it to the longest training length. None
    is "own", except that after a fit on one length, an array of another length is refused as a mistake.
random_state : int, RandomState or None
    The seed. None draws one from NumPy's global random state.
alphas : sequence of float or None
    The ridge penalties, of which exact leave-one-out chooses one. None is 13 from 1e-4 to 100.
max_memory : int
    The most bytes that `fit` may take beyond its input.
class_weight : dict, "balanced" or None
    A weight for each class, which multiplies `sample_weight`.
normalize : bool
    Whether to z-normalise each channel of each series first.
"""


class _Entry(NamedTuple):
    """What a docstring says of one parameter."""

    kind: str
    lines: list[str]


def _entries(section: str) -> dict[str, _Entry]:
    """The entries of a "Parameters" section by name, without their defaults."""
    entries = {}
    lines: list[str] = []
    for line in section.splitlines():
        if line.startswith(" "):
            lines.append(line)
            continue
        name, _, kind = line.partition(" : ")
        lines = []
        entries[name] = _Entry(kind.partition(", default=")[0], lines)
    return entries


def _own_entries(cls: type) -> dict[str, _Entry]:
    section = cleandoc(cls.__doc__ or "").partition(_HEADING)[2]
    return _entries(section)


def documented[Class: type](like: type | None = None) -> Callable[[Class], Class]:
    """Completes the "Parameters" section that ends an estimator's docstring, from its `__init__`.

    Each parameter gains its default. One that the docstring leaves out takes its text from the estimator
    `like`, or else from the shared text above.
    """

    def complete(cls: Class) -> Class:
        if cls.__doc__ is None:  # as under python -OO
            return cls
        entries = _entries(_SHARED)
        if like is not None:
            entries.update(_own_entries(like))
        entries.update(_own_entries(cls))

        lines = []
        for name, parameter in signature(cls).parameters.items():
            lines.append(f"{name} : {entries[name].kind}, default={parameter.default!r}")
            lines.extend(entries[name].lines)
        summary = cleandoc(cls.__doc__).partition(_HEADING)[0]
        cls.__doc__ = summary + _HEADING + "\n".join(lines)
        return cls

    return complete
