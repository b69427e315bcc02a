"""The command line."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sprocket_ts as st
from conftest import waves
from numpy.testing import assert_allclose
from sklearn.metrics import confusion_matrix, log_loss, precision_recall_fscore_support
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sprocket_ts._cli import main

LONG = "--id id --time time --label label"
LABELS = np.array(["None", "=cmd()", "run, fast"])


def long_table(seed):
    X, y = waves(18, seed=seed, noise=1)
    ids = [f"{case:03}" for case in range(17)] + ["@x"]
    parts = [
        pd.DataFrame(
            {
                "id": name,
                "time": np.arange(40) / 2,
                "ax": x[0],
                "ay": 50 * x[1],
                "subject": case % 2,
                "label": label,
            }
        )
        for case, (name, x, label) in enumerate(zip(ids, X, LABELS[y], strict=True))
    ]
    return pd.concat(parts).sample(frac=1, random_state=seed)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    long_table(0).to_csv("train.csv", index=False)
    long_table(1).to_csv("test.csv", index=False)
    X, y = waves(30, 1)
    np.savetxt("table.tsv", np.c_[y, X[:, 0]], delimiter="\t")

    def run(line, fails=False):
        try:
            status = main(line.split())
        except SystemExit as exit:
            status = exit.code
        out, err = capsys.readouterr()
        assert (status != 0, err.count("\n")) == (fails, fails), err
        return err if fails else out

    return run


def test_the_demo_runs_as_a_program():
    printed = subprocess.run(
        [sys.executable, "-m", "sprocket_ts", "evaluate"], capture_output=True, text=True, check=True
    ).stdout
    assert float(printed.split("accuracy")[1].split()[0]) > 0.97
    assert all(word in printed for word in ("log-loss", "to fit", "funnel", st.simd_level()))


def test_a_long_table_gives_what_python_gives(command):
    assert "channels: ax, ay" in command(f"fit train.csv -o model {LONG}")
    found = pd.read_csv(
        io.StringIO(command("predict model test.csv --id id --time time")),
        dtype={"id": str},
        keep_default_na=False,
    )
    (X, cases), (new, new_cases) = (
        st.from_long(long_table(seed), id="id", time="time", channels=["ax", "ay"]) for seed in (0, 1)
    )
    model = st.CommitteeClassifier(random_state=0).fit(X, cases.label)
    assert list(found) == ["id", "label", *(f"p_{label}" for label in model.classes_)]
    assert found.id.tolist() == new_cases.id.replace("@x", "'@x").tolist()
    assert found.label.tolist() == [label.replace("=", "'=") for label in model.predict(new)]
    assert_allclose(found.iloc[:, 2:], model.predict_proba(new), rtol=1e-5)

    results = json.loads(command(f"evaluate train.csv test.csv {LONG} --json"))
    assert results["accuracy"] == model.score(new, new_cases.label)
    assert results["log_loss"] == pytest.approx(log_loss(new_cases.label, model.predict_proba(new)))
    by_class = pd.DataFrame(results["classes"]).loc[["precision", "recall", "f1", "cases"]]
    assert_allclose(by_class, precision_recall_fscore_support(new_cases.label, model.predict(new)))
    assert results["confusion_matrix"] == confusion_matrix(new_cases.label, model.predict(new)).tolist()

    of_saved = json.loads(command(f"evaluate model test.csv {LONG} --json --jobs 1"))
    assert of_saved["log_loss"] == results["log_loss"]
    assert "channels: ax, ay\n" in command(f"evaluate model test.csv {LONG}")


def test_cross_validation_by_group_is_scikit_learns(command):
    options = "--model hydra --class-weight balanced --cv 2 --group subject"
    results = json.loads(command(f"evaluate train.csv {LONG} {options} --json"))
    X, cases = st.from_long(long_table(0), id="id", time="time")
    groups = cases.subject.factorize()[0]
    model = st.HydraClassifier(random_state=0, class_weight="balanced")
    folds = {"cv": StratifiedGroupKFold(2), "groups": groups, "params": {"groups": groups}}
    expected = cross_val_predict(model, X, cases.label, method="predict_proba", **folds)
    assert results["log_loss"] == pytest.approx(log_loss(cases.label, expected))
    assert "confusion matrix" in command("evaluate table.tsv --model hydra --cv 3")
    assert "RMSE" in command("evaluate table.tsv --model hydra --cv 3 --regression")


def test_a_table_with_its_label_last_never_trains_on_its_first_step(command):
    X, y = waves(30, 1)
    np.savetxt("beats.csv", np.c_[X[:, 0], y], delimiter=",")
    for options in ("", "--regression"):
        assert "--label last" in command(f"fit beats.csv -o model --model hydra {options}", fails=True)
    assert "3 classes" in command("fit beats.csv -o model --model hydra --label last")


def test_predicting_needs_no_true_labels(command):
    command("fit table.tsv -o model --model hydra")
    X, y = waves(3, 1, seed=1)
    np.savetxt("plain.csv", X[:, 0], delimiter=",")
    expected = command("predict model plain.csv --label none")
    assert pd.read_csv(io.StringIO(expected)).label.tolist() == y.tolist()
    assert command("predict model plain.csv") == expected
    rows = Path("plain.csv").read_text().splitlines()
    for labels in (["0", "1", "2"], ["?"] * 3, ["-1"] * 3, ["1", "?", "1"]):
        pairs = list(zip(labels, rows, strict=True))
        Path("new.csv").write_text("".join(f"{label},{row}\n" for label, row in pairs))
        Path("new.ts").write_text(
            "@classLabel true 0 1 2\n@data\n" + "".join(f"{row}:{label}\n" for label, row in pairs)
        )
        assert command("predict model new.csv") == command("predict model new.ts") == expected


def test_a_pipe_is_read_once(command):
    command("fit table.tsv -o model --model hydra")
    program = [sys.executable, "-m", "sprocket_ts", "predict", "model", "-"]
    piped = subprocess.run(program, input=Path("table.tsv").read_text(), capture_output=True, text=True)
    assert piped.stdout == command("predict model table.tsv")


@pytest.mark.parametrize("text", ["a\r=1+1", "a\n@b", "a;=1+1", "a\t+1", "\t=1", "-1+1", '"=1'])
def test_users_text_stays_text_in_any_spreadsheet(command, text):
    frame = long_table(0).replace({"003": text, "None": text})
    frame.to_csv("odd.csv", index=False, quoting=csv.QUOTE_NONNUMERIC)
    command(f"fit odd.csv -o model {LONG} --model hydra")
    printed = command(f"predict model odd.csv {LONG}")
    assert len(list(csv.reader(io.StringIO(printed, newline="")))) == 19
    for separator in ";\t" if text[1] in ";\t" else ",":
        rows = csv.reader(io.StringIO(printed, newline=""), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@"))]


def test_columns_are_matched_by_name_in_any_dialect(command):
    command(f"fit train.csv -o model {LONG} --channels ay,ax")
    expected = command("predict model test.csv --id id --time time")
    other = long_table(1).iloc[:, ::-1].assign(extra=range(720)).drop(columns="label")
    other.to_csv("other.csv", sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n")
    assert "--decimal" in command("predict model other.csv --id id --time time --sep ;", fails=True)
    assert (
        command("predict model other.csv --id id --time time --sep ; --decimal , --channels ax ay")
        == expected
    )


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("sprocket", st.SprocketClassifier(random_state=0)),
        ("rocket", st.RocketClassifier(random_state=0)),
        ("minirocket", st.MiniRocketClassifier(random_state=0)),
        ("multirocket", st.MultiRocketClassifier(random_state=0)),
        ("hydra", st.HydraClassifier(random_state=0)),
        ("ensemble", st.EnsembleClassifier(random_state=0)),
        ("committee", st.CommitteeClassifier(random_state=0)),
        ("quant", st.QuantClassifier(random_state=0)),
        ("nearest", st.NearestNeighborClassifier()),
    ],
)
def test_every_model(command, name, model):
    new, truth = waves(30, 1, seed=1, noise=1)
    np.savetxt("new.tsv", np.c_[truth, new[:, 0]], delimiter="\t")
    results = json.loads(command(f"evaluate table.tsv new.tsv --model {name} --json"))
    model.fit(*waves(30, 1))
    assert results["accuracy"] == model.score(new, truth)
    probabilities = model.predict_proba(new).clip(min=1e-15)  # as the report does
    assert results["log_loss"] == pytest.approx(log_loss(truth, probabilities))


def test_a_model_without_names_never_guesses_the_order(command):
    st.HydraClassifier().fit(*waves()).save("model")
    assert "--channels" in command("predict model test.csv --id id --time time", fails=True)
    assert command("predict model test.csv --id id --time time --channels ax ay").count("\n") == 19


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("NA,2,5,0,x", "line 8: this row has 5 fields, but the header has 6"),
        ("NA,2,5,6,7,0,x", "line 8"),
        ("NA,2,#DIV/0!,6,0,x", "line 8: '#DIV/0!' in the column 'ax'"),
        ('NA,2,"1,234.5",6,0,x', "thousands"),
        ("NA,2,5,6,0,X", "series 'NA' has 2 values of 'label' ['x', 'X']"),
        ("NA,2,,?,0,", None),
    ],
)
def test_a_bad_row_is_found(command, row, message):
    rows = "# Exported\n\nid,time,ax,ay,subject,label\nb,0,1,2,0,y\n\nb,1,2,1,0,y\nNA,1,3,4,0,x\n"
    Path("small.csv").write_text(rows + row)
    printed = command(f"fit small.csv -o model {LONG} --channels ax ay", fails=bool(message))
    assert (message or "columns not used: subject") in printed


def test_fractional_labels_are_targets(command):
    long_table(0).assign(label=lambda frame: frame.subject + 0.5).to_csv("rates.csv", index=False)
    assert "regression" in command(f"fit rates.csv -o model {LONG}")


def test_regression(command):
    assert json.loads(command("evaluate table.tsv table.tsv --regression --json"))["rmse"] < 0.2
    command("fit table.tsv -o model --regression --model hydra")
    assert_allclose(
        pd.read_csv(io.StringIO(command("predict model table.tsv"))).value, np.arange(30) % 3, atol=0.2
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required"),
        ("evaluate --model best", "invalid choice"),
        ("evaluate table.tsv", "both TRAIN and TEST"),
        ("evaluate absent.ts table.tsv", "absent.ts: No such file"),
        ("evaluate --seed -1", "--seed must be from 0"),
        ("fit train.csv -o model", "--id"),
        ("fit train.csv -o model --id id --time time", "--label"),
        (f"fit train.csv -o model {LONG} --channels az", "no column 'az'"),
        (f"fit train.csv -o model {LONG} --regression", "needs numbers"),
        (f"fit broken.csv -o model {LONG}", "series '003', channel 'ay' has no value"),
        ("fit table.tsv -o table.tsv", "overwrite"),
        ("fit table.tsv -o absent/model", "no folder"),
        ("fit table.tsv -o model --max-memory 10", "raise --max-memory"),
        ("predict table.tsv table.tsv", "not a model file"),
        ("evaluate table.tsv --cv 1", "--cv must be from 2 to 30"),
        ("evaluate table.tsv table.tsv --cv 3", "no TEST"),
        (
            f"evaluate train.csv {LONG} --cv 3 --group subject",
            "from 2 to 2, the number of values of 'subject'",
        ),
        (f"evaluate train.csv {LONG} --cv 2 --group ax --channels ay", "--group must name a column"),
        ("evaluate table.tsv table.tsv --jobs 0", "--jobs must be"),
        ("fit table.tsv -o model --regression --class-weight balanced", "regression takes no --class-weight"),
    ],
)
def test_a_mistake_is_one_line(command, line, message):
    broken = long_table(0)
    broken.assign(ay=broken.ay.where(broken.id != "003")).to_csv("broken.csv", index=False)
    assert message in command(line, fails=True)
