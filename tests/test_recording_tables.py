"""Continuous recordings in long tables, from Python and on the command line."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import sprocket_ts as st
from numpy.testing import assert_allclose, assert_array_equal
from sprocket_ts._cli import main
from test_windowed import recording

OPTIONS = "--time t --label act --model minirocket --width 40"


def table(classes, seed=0):
    x, labels = recording(classes, seed=seed)
    return pd.DataFrame({"t": 100 + np.arange(len(labels)) / 50, "ax": x[0], "ay": x[1], "act": labels})


def test_labels_and_times_for_each_step(tmp_path):
    frame = table([0, 1])
    frame.loc[10:19, "act"] = None
    frame.drop(index=[299, 300]).sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    X, cases = st.read_table(tmp_path / "t.csv", time="t", label="act", per_step=True)
    assert X.shape == (1, 2, 600)
    assert np.isnan(X[0, :, 299:301]).all()
    assert (
        pd.Series(cases.act[0]).fillna("").tolist()
        == ["slow"] * 10 + [""] * 10 + ["slow"] * 281 + ["brisk"] * 299
    )
    assert_allclose(cases.t[0][301:], frame.t[301:])
    with pytest.raises(ValueError, match="per_step=True"):
        st.read_table(tmp_path / "t.csv", time="t", label="act")


@pytest.mark.parametrize("pause", [1000, 1.234])
def test_no_series_spans_a_pause(pause):
    frame = table([0, 1]).assign(id="a", person=7)
    frame.loc[400:, "t"] += pause
    X, cases = st.from_long(frame.iloc[::-1], id="id", time="t", label="act", per_step=True)
    assert_array_equal(np.concatenate(X, axis=1), frame[["ax", "ay"]].T)
    assert [len(labels) for labels in cases.act] == [400, 200]
    assert cases[["id", "person"]].to_numpy().tolist() == [["a", 7], ["a", 7]]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table([0, 1, 2] * 4).to_csv("train.csv", index=False)

    def run(line, status=0):
        assert main(line.split()) == status
        out, err = capsys.readouterr()
        return err if status else out

    return run


@pytest.mark.parametrize(
    "written",
    [
        lambda seconds: seconds.round(2),
        lambda seconds: (seconds * 1000).round().astype(int),
        lambda seconds: pd.to_datetime((seconds * 1000).round(), unit="ms").map(
            lambda time: time.isoformat()
        ),
    ],
)
def test_one_table_trains_a_model_that_writes_a_timeline_in_the_tables_times(command, written):
    assert "windows of 40 steps" in command(f"fit train.csv -o model {OPTIONS}")
    new = table([2, 0], seed=1)
    times = written(pd.concat([new.t, pd.Series([112.0])], ignore_index=True))
    new.assign(t=times).drop(columns="act").to_csv("new.csv", index=False)
    found = pd.read_csv(io.StringIO(command("predict model new.csv --time t")))
    expected = st.load("model").timeline(new)
    assert found.label.tolist() == expected.label.tolist() == ["fast", "slow"]
    assert found.start.tolist() == times[expected.start].tolist()
    assert found.stop.tolist() == times[expected.stop].tolist()


def test_evaluating_counts_the_labelled_steps(command):
    new = table([2, 0, 1], seed=1)
    new.loc[:99, "act"] = None
    new.to_csv("new.csv", index=False)
    command(f"fit train.csv -o model {OPTIONS}")
    results = json.loads(command(f"evaluate train.csv new.csv {OPTIONS} --json"))
    assert results["steps"] == np.sum(results["confusion_matrix"]) == 800
    assert results["accuracy"] == st.load("model").score([new], [new.act]) > 0.95
    assert (
        json.loads(command("evaluate model new.csv --time t --label act --json"))["accuracy"]
        == results["accuracy"]
    )

    by_parts = json.loads(command(f"evaluate train.csv {OPTIONS} --cv 3 --json"))
    assert (by_parts["steps"], by_parts["accuracy"] > 0.95) == (3600, True)
    assert by_parts["recordings_cut"]
    assert "labelled steps" in command(f"evaluate train.csv {OPTIONS} --cv 3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--time t --label act", "pass --width"),
        ("--time t --label act --width 1", "--width must be from 2"),
        ("--time t --label act --width 400", "--width is 400"),
        ("--time t --label ax --width 40", "needs classes"),
        ("--label act --width 40", "--time"),
    ],
)
def test_a_mistake_names_its_option(command, options, message):
    assert message in command(f"fit train.csv -o model {options}", status=1)
