"""The docs' examples run. Rust blocks are the crate's doctests."""

import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
import sprocket_ts as st

ROOT = Path(__file__).parents[1]
BLOCKS = {
    page.name: re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def run_line(line):
    """`make` and `pip` would rebuild this environment, so they run dry; `make test-installs` installs."""
    if line.startswith("pip "):
        assert line.split("#")[0].split() == ["pip", "install", "."]
    elif line.startswith("make "):
        subprocess.run(line.replace("make", "make --dry-run", 1), shell=True, cwd=ROOT, check=True)
    else:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(line, shell=True, check=True, env={**os.environ, "PATH": path})


@pytest.mark.parametrize("page", sorted(name for name, blocks in BLOCKS.items() if blocks))
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for language, code in BLOCKS[page]:
        assert language in (("rust",) if page == "rust.md" else ("python", "sh"))
        if language == "python":
            exec(compile(code, page, "exec"), names)
        for line in code.splitlines() if language == "sh" else ():
            run_line(line)


def test_the_reference_names_everything():
    text = (ROOT / "docs/api.md").read_text("utf-8") + (ROOT / "docs/inspection.md").read_text("utf-8")
    names = [*st.__all__, *st.inspection.__all__, *st.plot.__all__, *st.SprocketClassifier().get_params()]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", text)] == []
