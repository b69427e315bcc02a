"""Run by test_dask.py: fits on two worker processes on loopback, and prints how far off each fit is."""

import json
import threading
import time

import dask.array as da
import numpy as np
import sprocket_ts as st
import sprocket_ts.dask
from conftest import waves
from distributed import Client, LocalCluster


def stop_a_worker_that_holds_moments(client, stopped):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline and not stopped:
        for address, keys in client.has_what().items():
            if not stopped and any("_accumulate" in str(key) for key in keys):
                client.cluster.sync(
                    next(w for w in client.cluster.workers.values() if w.worker_address == address).close,
                    timeout=1,
                )
                stopped.append(address)
        time.sleep(0.01)


def main():
    X, y = waves(30_000, 1, 64, noise=1.5)
    model = st.SprocketClassifier(128, random_state=0)
    expected = model.fit(X, y).predict_proba(X[:500])
    errors, stopped = {}, []
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        fitted = st.dask.fit(model, da.from_array(X, chunks=(7_001, 1, 40)), y)
        errors["fit"] = np.abs(
            st.dask.predict_proba(fitted, da.from_array(X[:500], chunks=64)).compute() - expected
        ).max()

        st.dask._TASK_BYTES = 5e5
        stopper = threading.Thread(target=stop_a_worker_that_holds_moments, args=(client, stopped))
        stopper.start()
        fitted = st.dask.fit(model, da.from_array(X, chunks=2_500), y)
        errors["workers left"] = len(client.nthreads())
        stopper.join()
        errors["after a loss"] = np.abs(fitted.predict_proba(X[:500]) - expected).max()
    print(json.dumps(errors))


if __name__ == "__main__":
    main()
