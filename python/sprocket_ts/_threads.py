"""How many threads a call may use, given the limits that other libraries have set."""

import threading
from multiprocessing.dummy import DummyProcess

from joblib.parallel import get_active_backend

from . import _core

# Read once: Dask's LocalCluster leaves OMP_NUM_THREADS=1 behind in the process that started it.
_CORES = _core.default_threads()

try:
    from sklearn.utils._openmp_helpers import _openmp_effective_n_threads, _openmp_parallelism_enabled

    _HAS_OPENMP = _openmp_parallelism_enabled()
except ImportError:  # The module is private, and may move.
    _HAS_OPENMP = False


def _openmp_limit() -> int:
    """The limit on scikit-learn's own threads, which is what threadpoolctl sets.

    Asking threadpoolctl itself would mean a search of every loaded library.
    """
    if not _HAS_OPENMP:
        return _CORES
    return int(_openmp_effective_n_threads(only_physical_cores=False))


def _joblib_threads() -> int:
    """The threads that share the cores: joblib's workers if this thread is one of them, and otherwise 1."""
    if not isinstance(threading.current_thread(), DummyProcess):
        return 1
    backend, _ = get_active_backend()
    if not backend.nesting_level:
        return 1
    return sum(isinstance(thread, DummyProcess) for thread in threading.enumerate())


def available_threads() -> int:
    """What ``n_jobs=-1`` stands for, on this thread and at this moment."""
    share = max(1, _CORES // _joblib_threads())
    return min(share, _openmp_limit())
