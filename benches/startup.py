"""What a new process costs: importing, a first fit, the command line, and reading a large file."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import sprocket_ts as st
from aeon.datasets import load_from_ts_file
from harness import row, seconds, table, timed, times, walks, write_ts

OURS = """
import sprocket_ts as st
st.EnsembleClassifier().fit(*st.read({train!r})).predict(st.read({test!r})[0])
"""
AEON = """
from aeon.classification.convolution_based import MultiRocketHydraClassifier as Model
from aeon.datasets import load_from_ts_file as read
Model(n_jobs=-1).fit(*read({train!r})).predict(read({test!r})[0])
"""
IMPORT = """
import sklearn, time
start = time.time()
import sprocket_ts
print(time.time() - start)
"""
# Cases, channels and length.
COMMAND_LINE_SHAPES = [(7, 1, 12), (1000, 1, 33), (24, 3, 777), (24, 200, 33), (4, 1, 10_000)]


def python(*arguments, **environment):
    """What a new Python process prints."""
    command = [sys.executable, *arguments]
    return subprocess.run(command, env={**os.environ, **environment}, capture_output=True, check=True).stdout


def aeon_job(train, test, cache_folder):
    """aeon's first run with a new `cache_folder` compiles its code, and later ones find it there."""
    return partial(python, "-c", AEON.format(train=train, test=test), NUMBA_CACHE_DIR=cache_folder)


def compare(title, our_job, their_job, their_runs=2):
    ours = min(timed(our_job).seconds for _ in range(3))
    theirs = min(timed(their_job).seconds for _ in range(their_runs))
    row(title, ours, theirs, times(theirs / ours))


def compare_gunpoint(archive, folder):
    train = f"{archive}/GunPoint/GunPoint_TRAIN.ts"
    test = f"{archive}/GunPoint/GunPoint_TEST.ts"
    ours = partial(python, "-c", OURS.format(train=train, test=test))
    theirs = aeon_job(train, test, folder)
    compare("GunPoint, against aeon's first run", ours, theirs, their_runs=1)
    compare("GunPoint, against its later runs", ours, theirs)


def compare_command_line(folder):
    for shape in COMMAND_LINE_SHAPES:
        path = write_ts(Path(folder, "data.ts"), walks(*shape))
        ours = partial(python, "-m", "sprocket_ts", "evaluate", path, path)
        compare(f"command line, {shape}", ours, aeon_job(path, path, folder))


def compare_reading(folder):
    path = write_ts(Path(folder, "large.ts"), walks(3500, 3, 500))
    ours = seconds(partial(st.read, path))
    theirs = seconds(partial(load_from_ts_file, path))
    row(f"reading {os.path.getsize(path) / 1e6:.0f} MB of .ts", ours, theirs, times(theirs / ours))


def main():
    archive = sys.argv[1]
    table("New processes, two threads", "job", "seconds", "peer", "ratio")
    import_seconds = min(float(python("-c", IMPORT)) for _ in range(5))
    row("import, beyond scikit-learn's", import_seconds, "", "")
    with tempfile.TemporaryDirectory() as folder:
        compare_gunpoint(archive, folder)
        compare_command_line(folder)
        compare_reading(folder)


if __name__ == "__main__":
    main()
