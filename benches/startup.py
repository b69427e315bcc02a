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

OURS = "import sprocket_ts as st; st.EnsembleClassifier().fit(*st.read({0!r})).predict(st.read({1!r})[0])"
AEON = """from aeon.classification.convolution_based import MultiRocketHydraClassifier as Model
from aeon.datasets import load_from_ts_file as read
Model(n_jobs=-1).fit(*read({0!r})).predict(read({1!r})[0])"""
IMPORT = "import sklearn, time; start = time.time(); import sprocket_ts; print(time.time() - start)"


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], env={**os.environ, **environment}, capture_output=True, check=True
    ).stdout


def main():
    gunpoint = [f"{sys.argv[1]}/GunPoint/GunPoint_{split}.ts" for split in ("TRAIN", "TEST")]
    table("New processes, two threads", "job", "seconds", "peer", "ratio")
    row("import, beyond scikit-learn's", min(float(python("-c", IMPORT)) for _ in range(5)), "", "")
    with tempfile.TemporaryDirectory() as folder:

        def compare(title, ours, files, warm=True):
            theirs = partial(python, "-c", AEON.format(*files), NUMBA_CACHE_DIR=folder)
            mine, theirs = (
                min(timed(ours)[1] for _ in range(3)),
                min(timed(theirs)[1] for _ in range(1 + warm)),
            )
            row(title, mine, theirs, times(theirs / mine))

        ours = partial(python, "-c", OURS.format(*gunpoint))
        compare("GunPoint, against aeon's first run", ours, gunpoint, warm=False)
        compare("GunPoint, against its later runs", ours, gunpoint)
        for shape in [(7, 1, 12), (1000, 1, 33), (24, 3, 777), (24, 200, 33), (4, 1, 10_000)]:
            files = [write_ts(Path(folder, "data.ts"), walks(*shape))] * 2
            compare(
                f"command line, {shape}",
                partial(python, "-m", "sprocket_ts", "evaluate", *files, "--model", "ensemble"),
                files,
            )

        large = write_ts(Path(folder, "large.ts"), walks(3500, 3, 500))
        mine, theirs = (seconds(partial(read, large)) for read in (st.read, load_from_ts_file))
        row(f"reading {os.path.getsize(large) / 1e6:.0f} MB of .ts", mine, theirs, times(theirs / mine))


if __name__ == "__main__":
    main()
