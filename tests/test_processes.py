"""Seeds, threads, forks and signals."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
import sprocket_ts as st
from conftest import DRAWS_NOTHING, output, seeded, waves
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_val_predict
from sprocket_ts._runtime import count_threads
from threadpoolctl import threadpool_limits

SETUP = """
import numpy as np, sprocket_ts as st
X, y = st.datasets.make_cbf(60, random_state=0)
model = st.SprocketClassifier(random_state=0, n_jobs=2).fit(X, y)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")


def run(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env={**os.environ, **environment}, stdout=subprocess.PIPE, text=True, timeout=120, check=True
    ).stdout.strip()


def test_results_do_not_depend_on_threads(estimator):
    X, y = waves(209, 3, 40)
    one, *others = (output(seeded(estimator, n_jobs=n_jobs).fit(X, y), X) for n_jobs in (1, 3, -1, None))
    for other in others:
        assert_array_equal(other, one)


def output_with_seed(estimator, random_state):
    X, y = waves()
    fitted = clone(estimator).set_params(random_state=random_state).fit(X, y)
    return output(fitted, X + 0.3)


@pytest.mark.parametrize("as_seed", [int, np.random.RandomState, np.random.default_rng])
def test_the_seed_decides_the_result(scaling_estimator, as_seed):
    first = output_with_seed(scaling_estimator, as_seed(1))
    assert_array_equal(output_with_seed(scaling_estimator, as_seed(1)), first)
    draws_nothing = isinstance(scaling_estimator, DRAWS_NOTHING)
    assert np.array_equal(output_with_seed(scaling_estimator, as_seed(2)), first) == draws_nothing


def test_no_seed_gives_a_new_result_each_time(scaling_estimator):
    first = output_with_seed(scaling_estimator, None)
    second = output_with_seed(scaling_estimator, None)
    draws_nothing = isinstance(scaling_estimator, DRAWS_NOTHING)
    assert np.array_equal(first, second) == draws_nothing


def global_random_state():
    """Most draws move only the position, so the key alone would not show them."""
    _, key, position, *_ = np.random.get_state()  # noqa: NPY002
    return key.tolist(), position


def test_a_seed_leaves_global_state_alone(scaling_estimator):
    state = global_random_state()
    environment = dict(os.environ)
    output_with_seed(scaling_estimator, 1)
    assert global_random_state() == state
    assert dict(os.environ) == environment


def test_with_no_seed_one_is_drawn_from_numpy(scaling_estimator):
    np.random.seed(3)  # noqa: NPY002
    first = output_with_seed(scaling_estimator, None)
    after_a_fit = global_random_state()
    np.random.seed(3)  # noqa: NPY002
    assert_array_equal(output_with_seed(scaling_estimator, None), first)

    one_draw = np.random.RandomState(3)
    one_draw.bytes(4)
    _, key, position, *_ = one_draw.get_state()
    assert after_a_fit == (key.tolist(), position)


def test_another_process_gives_the_same_bits():
    space = {}
    exec(SETUP, space)
    assert (
        run(SETUP + "print(model.predict_proba(X).tobytes().hex())")
        == space["model"].predict_proba(space["X"]).tobytes().hex()
    )


def test_threads_share_a_model():
    X, y = waves(60)
    model = st.EnsembleClassifier(n_jobs=2).fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(model.predict_proba, [X] * 8)), [model.predict_proba(X)] * 8)


def test_nested_jobs():
    X, y = waves(60)
    model = st.SprocketClassifier(random_state=0)
    assert_array_equal(
        *(cross_val_predict(model, X, y, n_jobs=n_jobs, method="predict_proba") for n_jobs in (1, 2))
    )


def test_the_thread_cap_is_read_once():
    code = """
import os
from sprocket_ts._runtime import count_threads
os.environ["OMP_NUM_THREADS"] = "2"
print(count_threads(-1), count_threads(3))"""
    assert run(code, OMP_NUM_THREADS="1", RAYON_NUM_THREADS="") == "1 3"
    with joblib.parallel_config(n_jobs=3):
        assert count_threads(None) == 3


def test_threadpoolctl_limits_the_default_threads():
    unlimited = count_threads(-1)
    with threadpool_limits(1):
        assert count_threads(-1) == 1
        assert count_threads(3) == 3
    with threadpool_limits(1, user_api="blas"):
        assert count_threads(-1) == unlimited
    assert count_threads(-1) == unlimited


def threads_in_workers(workers):
    return set(joblib.Parallel(workers)(joblib.delayed(count_threads)(-1) for _ in range(4)))


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_the_workers_of_joblib_share_the_cores(backend):
    cores = count_threads(-1)
    with joblib.parallel_config(backend):
        assert threads_in_workers(1) == {cores}
        assert max(threads_in_workers(2)) <= max(1, joblib.cpu_count() // 2)


def test_the_inner_limit_of_joblib_is_respected():
    for limit in (1, 2):
        with joblib.parallel_config("loky", inner_max_num_threads=limit):
            assert threads_in_workers(2) == {min(limit, joblib.cpu_count())}


@posix
def test_a_forked_child_works():
    code = """
import multiprocessing
def work(_):
    return model.fit(X, y).predict_proba(X)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(all(np.array_equal(found, work(0)) for found in pool.map(work, range(4))))"""
    assert run(SETUP + code) == "True"


@posix
@pytest.mark.parametrize(
    "call",
    [
        "model.predict(endless)",
        "st.pairwise_distances(np.zeros((2000, 3000)))",
        "st.distance(long[0], long[1])",
        "st.distance(long[:, :10**5].repeat(50, axis=0), long[::-1, :10**5].repeat(50, axis=0), 'dtw')",
        "st.pairwise_distances([long[0, :9], long[0]], [long[1]] * 17, n_jobs=2)",
        "st.NearestNeighborClassifier().fit(long, [0, 1]).predict(long[:, ::-1])",
        "st.Sprocket(32, window=None, n_prototypes=1, activation_std=None, n_jobs=2).fit_transform(long)",
        "st.CommitteeClassifier().fit(X, y).predict(endless)",
        "st.CommitteeRegressor(st.Quant()).fit(long.reshape(-1, 16), long.reshape(-1, 16))",
    ],
)
def test_ctrl_c_stops_a_job_of_many_minutes(call):
    code = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
endless = np.broadcast_to(X[0], (10**7, 1, 128))
long = np.random.default_rng(0).normal(size=(2, 10**6))
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print("stopped", model.score(X, y))"""
    assert run(SETUP + code) == "stopped 1.0"


def test_verbose_shows_a_bar(estimator, capsys):
    X, y = waves()
    output(estimator.fit(X, y), X)
    assert capsys.readouterr().err == ""
    output(estimator.set_params(verbose=True), X)
    assert "24/24" in capsys.readouterr().err


def test_importing_loads_no_optional_library():
    code = """
import sys, sklearn.base
before = set(sys.modules)
import sprocket_ts
optional = {"pandas", "tqdm", "matplotlib", "dask", "aeon", "sktime", "sklearn.ensemble"}
print(sorted(optional & (set(sys.modules) - before)))"""
    assert run(code) == "[]"
