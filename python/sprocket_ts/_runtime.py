"""Threads, progress, seeds and settings for one call into the crate."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils import check_random_state

from ._errors import bad_parameter
from ._threads import available_threads

# The number of threads, and what to call with the cases done and their total.
type Run = tuple[int, Callable[[int, int], None] | None]
type Seed = int | np.random.RandomState | None

ONE_THREAD: Run = (1, None)

_MAX_THREADS = 1024


def is_whole(value: Any) -> bool:
    """Whether `value` is an integer of any type but bool."""
    if type(value) is int:  # which is far quicker than asking `Integral`
        return True
    return isinstance(value, Integral) and not isinstance(value, bool)


def count_threads(n_jobs: Any) -> int:
    """The threads that `n_jobs` stands for: -1 is all available, -2 all but one, and None follows joblib."""
    if n_jobs is None:
        return max(1, int(effective_n_jobs(None) or 1))
    if not is_whole(n_jobs) or n_jobs == 0:
        raise bad_parameter("n_jobs", "None or a whole number other than 0", n_jobs)
    if n_jobs < 0:
        return max(1, available_threads() + 1 + int(n_jobs))
    return min(int(n_jobs), _MAX_THREADS)


def quiet_run(n_jobs: Any) -> Run:
    """What the crate runs a call with that shows no progress."""
    return count_threads(n_jobs), None


@contextmanager
def running(n_jobs: Any, verbose: Any, task: str) -> Iterator[Run]:
    """What the crate runs a call with. With `verbose`, a progress bar lasts as long as the call."""
    threads = count_threads(n_jobs)
    if not verbose:
        yield threads, None
        return
    from tqdm.auto import tqdm

    with tqdm(desc=task, unit=" cases") as bar:

        def tell_progress(done: int, total: int) -> None:
            bar.total = total or None
            bar.n = done
            bar.refresh()

        yield threads, tell_progress


def draw_seed(random_state: Any) -> int:
    """A seed. Only for None is it drawn from NumPy's global random state, as in scikit-learn."""
    if random_state is None:
        random_state = check_random_state(None)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4), "little")
    if is_whole(random_state) and 0 <= random_state < 2**64:
        return int(random_state)
    if is_whole(random_state):
        raise bad_parameter("random_state", f"from 0 to {2**64 - 1}", random_state)
    raise bad_parameter("random_state", "None, a whole number from 0 or a RandomState", random_state)


def _plain(value: Any, name: str) -> Any:
    """The setting `name` in the types that JSON has."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, name) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise bad_parameter(name, "finite", value)
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"{name} cannot be a {type(value).__name__}: {value!r}")


def to_json(settings: Any, name: str = "a setting") -> str:
    """Settings for the crate, which checks their types and ranges."""
    return json.dumps(_plain(settings, name))
