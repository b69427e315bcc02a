"""Tables as people save them, through `read_table`."""

import gzip
import io
import os
import threading
import warnings
import zipfile

import numpy as np
import pandas as pd
import polars
import pytest
from numpy.testing import assert_allclose
from sprocket_ts import read, read_table
from sprocket_ts._errors import InputError

X = np.random.default_rng(0).standard_normal((6, 20)).round(3)
LABELS = ["run", "NA", "007", "run", "NA", "007"]
IDS = [f"clip {number}" for number in range(6)]
STEPS = pd.DataFrame(X).add_prefix("s")
WIDE = pd.concat([pd.DataFrame({"clip": IDS}), STEPS, pd.DataFrame({"state": LABELS})], axis=1)
LONG = pd.DataFrame(
    {
        "clip": np.repeat(IDS, 20),
        "t": np.tile(np.arange(20) / 4, 6),
        "ax": X.ravel(),
        "state": np.repeat(LABELS, 20),
    }
)
LAYOUTS = {
    "wide": (WIDE, {"id": "clip", "label": "state"}),
    "long": (LONG, {"id": "clip", "label": "state", "time": "t"}),
}
each_layout = pytest.mark.parametrize(("frame", "options"), LAYOUTS.values(), ids=LAYOUTS)


def as_csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def reading(text, **options):
    return read_table(io.StringIO(text), **options)


def assert_read(found, label="state", labels=LABELS):
    series, cases = found
    assert_allclose(series, X[:, None], rtol=1e-12)
    assert cases[label].tolist() == labels


SAVED_AS = {
    "clean": as_csv,
    "crlf and bom": lambda frame: "\ufeff" + as_csv(frame, lineterminator="\r\n"),
    "cr": lambda frame: as_csv(frame, lineterminator="\r"),
    "semicolons": lambda frame: as_csv(frame, sep=";"),
    "tabs": lambda frame: as_csv(frame, sep="\t"),
    "spaces": lambda frame: as_csv(frame, sep=" ").replace(" -", "   -"),
    "spaces after commas": lambda frame: as_csv(frame).replace(",", " , "),
    "quoted": lambda frame: as_csv(frame, quoting=1),
    "a title": lambda frame: "Trial; second day\n\n" + as_csv(frame),
    "a spreadsheet's title": lambda frame: "Trial" + "," * (frame.shape[1] - 1) + "\n" + as_csv(frame),
    "comments": lambda frame: "# made, by hand\n% more\n" + as_csv(frame) + "# the end\n",
    "a commented header": lambda frame: "# " + as_csv(frame),
    "empty rows": lambda frame: as_csv(frame).replace("\n", "\n\n,,,\n"),
    "rows that end in a separator": lambda frame: as_csv(frame).replace("\n", ",\n"),
    "an index": lambda frame: as_csv(frame, index=True),
    "capitals": lambda frame: as_csv(frame.rename(columns=str.upper)),
}


@each_layout
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_every_form_of_text_gives_the_same(frame, options, saved_as):
    found = reading(SAVED_AS[saved_as](frame), **options)
    assert_read(found)
    assert found[1]["clip"].tolist() == IDS


@each_layout
def test_decimal_commas_need_their_option(frame, options):
    text = as_csv(frame, sep=";", decimal=",")
    with pytest.raises(ValueError, match=r'line 2: .*decimal=","'):
        reading(text, **options)
    assert_read(reading(text, decimal=",", **options))


@each_layout
def test_packed_and_binary_files_and_frames(frame, options, tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(as_csv(frame).encode()))
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", as_csv(frame))
    frame.to_parquet(tmp_path / "t.parquet")
    for source in (*tmp_path.iterdir(), frame, polars.from_pandas(frame)):
        assert_read(read_table(source, **options))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[as_csv(WIDE)], daemon=True).start()
    assert_read(read_table(tmp_path / "pipe", id="first", label="last"))


NUMBERS = ["1", "2", "3"] * 2


def test_arrays(tmp_path):
    np.save(tmp_path / "labelled.npy", np.c_[X, np.array(NUMBERS, float)])
    assert_read(read_table(tmp_path / "labelled.npy", label="last"), "label", NUMBERS)
    np.save(tmp_path / "cases.npy", X.reshape(6, 2, 10))
    assert_allclose(read_table(tmp_path / "cases.npy")[0], X.reshape(6, 2, 10))


@pytest.mark.parametrize("labels", [LABELS, NUMBERS, ["#1", "b", "%c"] * 2])
@pytest.mark.parametrize(
    "header",
    [None, range(20), range(1960, 1980), np.arange(20) / 10, pd.date_range("2024-01-01", periods=20)],
)
def test_the_first_column_is_the_label_under_any_header(labels, header):
    frame = pd.DataFrame(X, columns=header, index=pd.Index(labels, name="label"))
    assert_read(reading(as_csv(frame, index=True, header=header is not None)), "label", labels)


@pytest.mark.parametrize(
    ("frame", "header", "message"),
    [
        (STEPS.assign(last=NUMBERS), False, 'the last does.*label="last"'),
        (STEPS, False, 'does not look like labels.*label="none"'),
        ((STEPS * 2).round(), False, "label="),
        (WIDE.drop(columns="state"), True, 'id="first"'),
        (STEPS.assign(s0=NUMBERS, last=NUMBERS), False, "both the first and the last"),
        (STEPS.assign(s0=NUMBERS).rename(columns={"s9": "Class"}), True, "'Class' is named like labels"),
        (LONG.assign(state=1), True, "one row for each time step"),
    ],
)
def test_a_doubtful_first_column_is_refused_with_the_option_to_pass(frame, header, message):
    with pytest.raises(ValueError, match=message):
        reading(as_csv(frame, header=header))


def test_ids_counters_and_other_facts_are_no_steps():
    frame = STEPS.assign(subject=[7, 7, 8, 8, 9, 9], state=LABELS)
    found = reading(as_csv(frame, index=True), label="state")
    assert_read(found)
    assert found[1].subject.tolist() == [7, 7, 8, 8, 9, 9]
    assert_read(
        reading(as_csv(frame.drop(columns="subject"), index=True, header=False), label="last"), "label"
    )
    assert reading(as_csv(STEPS, header=False), label="none")[1].shape == (6, 0)


def test_steps_that_were_sorted_as_text_come_in_order_of_their_numbers():
    assert_read(reading(as_csv(WIDE.sort_index(axis=1)), id="clip", label="state"))
    lags = WIDE.rename(columns={f"s{step}": f"lag{20 - step}" for step in range(20)})
    assert_read(reading(as_csv(lags), id="clip", label="state"))


@pytest.mark.parametrize("text", ["1 1.5 2 3 4\n2.0 5 6 NaN NaN\n1 7 ? 8 9", "0.5\t1\t2\n0.7\t3\t4.5"])
def test_an_archive_table_gives_what_read_gives(text, tmp_path):
    (tmp_path / "table").write_text(text)
    expected, y = read(tmp_path / "table")
    found, cases = read_table(tmp_path / "table", label="first")
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours, theirs)
    assert cases.label.tolist() == y.tolist()


WORDS = ["run", "run", "sit", "sit", "walk", "walk"]


def write_files(folder, texts):
    for name, text in {**texts, "README.txt": "Our data", ".hidden.csv": "?"}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("name", ["{label}/{case}.csv", "{label}_{case}.txt"])
@pytest.mark.parametrize("header", [True, False])
def test_a_folder_with_one_file_for_each_recording(tmp_path, name, header):
    frames = [pd.DataFrame({"t": np.arange(20) / 4, "ax": x}) for x in X]
    names = [name.format(label=label, case=case) for case, label in enumerate(WORDS)]
    write_files(
        tmp_path, {name: as_csv(frame, header=header) for name, frame in zip(names, frames, strict=True)}
    )
    for time in (None, "first"):
        found = read_table(tmp_path, time=time)
        assert_read(found, "label", WORDS)
        assert found[1].id.tolist() == names


def test_a_folder_with_one_file_for_each_class(tmp_path):
    write_files(tmp_path, {f"{label}.csv": as_csv(rows) for label, rows in STEPS.groupby(np.array(WORDS))})
    assert_read(read_table(tmp_path), "label", WORDS)

    long = LONG.assign(clip=np.repeat([0, 1] * 3, 20)).drop(columns="state")
    write_files(
        tmp_path, {f"{label}.csv": as_csv(rows) for label, rows in long.groupby(np.repeat(WORDS, 20))}
    )
    assert_read(read_table(tmp_path, id="clip", time="t"), "label", WORDS)


def test_a_label_within_the_files_of_classes_is_not_taken_for_a_step(tmp_path):
    rows = pd.DataFrame(np.c_[[1, 1, 2, 2, 3, 3], X])
    write_files(
        tmp_path,
        {f"{label}.csv": as_csv(part, header=False) for label, part in rows.groupby(np.array(WORDS))},
    )
    with pytest.raises(ValueError, match="first column of the files looks like labels"):
        read_table(tmp_path)
    assert_read(read_table(tmp_path, label="first"), "label", list("112233"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "no data"),
        ("t.csv", b"clip,s0,s1,state\n", "no rows"),
        ("t.csv", as_csv(WIDE).encode("utf-16"), "UTF-8"),
        ("t.csv", as_csv(WIDE).encode()[:-20], "line 7: this row has 19 fields"),
        (
            "t.csv",
            as_csv(WIDE).replace(f",{X[1, 4]},", ",oops,").encode(),
            "line 3: 'oops' in the column 's4'",
        ),
        ("t.csv", as_csv(WIDE).replace("clip 2", "clip,2").encode(), "line 4: this row has 23 fields"),
        ("t.csv.gz", gzip.compress(as_csv(WIDE).encode())[:-30], "cannot be read"),
        ("t.zip", b"PK", "cannot be read"),
        ("t.parquet", b"PAR1", "cannot be read"),
        ("t.npy", b"nothing", "cannot be read"),
        ("t.xlsx", b"PK", "save its sheet as CSV"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_the_file_and_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_table(tmp_path / name, id="clip", label="state")


TOKENS = [
    *",;\t \n\r\"'#%?-:/",
    "",
    "NaN",
    "inf",
    "1e999",
    "é",
    "\0",
    "t",
    "state",
    "9" * 20,
    "1:00 PM",
    "1/2/24",
]


@each_layout
def test_a_mutated_table_gives_series_or_an_error_of_ours(frame, options):
    random = np.random.default_rng(0)
    original = as_csv(frame.iloc[::3] if "time" in options else frame)
    outcomes = set()
    for _ in range(int(os.environ.get("FUZZ_TABLES", 150))):
        text = original
        for start in random.integers(len(text), size=random.integers(1, 4)) // random.choice([1, 20]):
            text = text[:start] + random.choice(TOKENS) + text[start + random.choice([0, 1, 6, 40]) :]
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                series, cases = reading(text, **(options if random.random() < 0.8 else {}))
            assert len(series) == len(cases) > 0, text
            outcomes.add("read")
        except InputError as error:
            assert "cannot be read" not in error.problem or "\0" in text, text
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
