"""Threads, progress, seeds and settings for one call into the crate."""

import json
import math
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from joblib import effective_n_jobs

from . import _core

Run: TypeAlias = tuple[int, Callable[[int, int], None] | None]

# Read once: Dask's LocalCluster leaves OMP_NUM_THREADS=1 behind in the process that started it.
_CORES = _core.default_threads()


def is_whole(value: Any) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def count_threads(n_jobs: Any) -> int:
    if n_jobs is None:
        return max(1, int(effective_n_jobs(None) or 1))
    if not is_whole(n_jobs) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, but is {n_jobs!r}")
    return min(int(n_jobs), 1024) if n_jobs > 0 else max(1, _CORES + 1 + int(n_jobs))


@contextmanager
def running(n_jobs: Any, verbose: Any, task: str) -> Iterator[Run]:
    """What the crate runs a call with. With `verbose`, a progress bar lasts as long as the call."""
    threads = count_threads(n_jobs)
    if not verbose:
        yield threads, None
        return
    from tqdm.auto import tqdm

    with tqdm(desc=task, unit=" cases") as bar:

        def tell(done: int, total: int) -> None:
            bar.total, bar.n = total or None, done
            bar.refresh()

        yield threads, tell


def draw_seed(random_state: Any) -> int:
    """A seed, leaving NumPy's global random state alone."""
    if random_state is None:
        return secrets.randbits(32)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4), "little")
    if is_whole(random_state) and 0 <= random_state < 2**64:
        return int(random_state)
    raise ValueError(
        f"random_state must be None, a whole number from 0 or a RandomState, but is {random_state!r}"
    )


def _plain(value: Any, name: str) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, name) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{name} must be finite, but is {value}")
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"{name} cannot be a {type(value).__name__}: {value!r}")


def to_json(settings: Any, name: str = "a setting") -> str:
    """Settings for the crate, which checks their types and ranges."""
    return json.dumps(_plain(settings, name))
