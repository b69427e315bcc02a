"""Data files, clean and as people save them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sprocket_ts import read

X = np.array([[[1.5, -2e-3, 3, 4]], [[5, np.nan, 7, 8]], [[9, 8, 7, 6.25]]])
Y = ["1", "2", "1"]
TS = """# A comment, née ü
@problemName Small
@timeStamps false
@univariate true
@equalLength true
@seriesLength 4
@classLabel true 1 2
@data
1.5,-2e-3,3,4:1
5,?,7,8:2
9,8,7,6.25:1
"""
ARFF = (
    "% A comment\n@relation small\n"
    + "".join(f"@attribute 'step {step}' numeric\n" for step in range(4))
    + "@attribute target {1,2}\n@data\n1.5,-2e-3,3,4,1\n5,?,7,8,2\n9,8,7,6.25,1\n"
)
RELATIONAL = """@relation small
@attribute series relational
  @attribute a numeric
  @attribute b numeric
@end series
@attribute kind {'Up, fast',banana}
@data
'1,2\\n3,4','Up, fast'
"5,?\\n7,8",banana
"""
TABLE = "1\t1.5\t-2e-3\t3\t4\n2\t5\tNaN\t7\t8\n1\t9\t8\t7\t6.25\n"
SAME = {
    "ts": TS,
    "ts, other case": TS.replace("@classLabel true", "@CLASSLABEL True")
    .replace("@data", "@Data")
    .replace("?", "NaN"),
    "ts, dimension": TS.replace("@univariate true", "% note\n@dimension 1"),
    "ts, spaces and float labels": TS.replace(",", " , ").replace(":1", ": 1.0000000e+00"),
    "ts, any length": TS.replace("Length 4", "Length -1"),
    "arff": ARFF,
    "arff, comments": ARFF.replace("numeric", "numeric % volts")
    .replace("@data", "@data % it's 100% true")
    .replace("4,1\n", "4,'1'% first\n"),
    "arff, tabs": ARFF.replace(",", "\t").replace("{1\t2}", "{1,2}"),
    "arff, spaces": ARFF.replace(",", " ").replace("{1 2}", "{1,2}"),
    "arff, sparse": ARFF.replace("1.5,-2e-3,3,4,1", "{0 1.5, 1 -2e-3,2 3,3 4}").replace(
        "5,?,7,8,2", "{0 5,1 ?,2 7,3 8,4 '2'}"
    ),
    "arff, ids": ARFF.replace("small\n", "small\n@attribute ID numeric\n@attribute file_name string\n")
    .replace("\n1.5", "\n1,a,1.5")
    .replace("\n5,", "\n2,b,5,")
    .replace("\n9,", "\n3,c,9,"),
    "table, comments": "# 1 2\n#label\ta\tb\tc\td\n" + TABLE + "# 1\t1\t2\t3\t4\n",
    "tabs": TABLE,
    "commas": TABLE.replace("\t", ","),
    "spaces": "  " + TABLE.replace("\t", "   ").replace("\n2", "\n  2.0000000e+00"),
    "spreadsheet": TABLE.replace("NaN", "").replace("\t", ";").replace("\n", ";\n") + ";;;;;\n",
    "quoted": "".join(
        ",".join(f'"{cell}"' for cell in line.split("\t")) + "\n" for line in TABLE.splitlines()
    ),
}
SAVED_AS = {
    "clean": lambda text: text,
    "crlf and bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last newline": str.rstrip,
}


@pytest.fixture
def reading(tmp_path):
    def write_and_read(text, **options):
        (tmp_path / "data").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(tmp_path / "data", **options)

    return write_and_read


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same(reading, form, saved_as):
    found, y = reading(SAVED_AS[saved_as](SAME[form]))
    assert_array_equal(found, X, strict=True)
    assert y.tolist() == Y


@pytest.mark.parametrize("separator", [";", "\t", " "])
def test_decimal_commas_need_their_option(reading, separator):
    text = TABLE.replace(".", ",").replace("\t", separator)
    with pytest.raises(ValueError, match=r'line 1.*decimal=","'):
        reading(text)
    assert_array_equal(reading(text, decimal=",")[0], X)
    assert_array_equal(reading(TABLE.replace("\t", "|"), sep="|")[0], X)


def test_channels_and_labels_keep_their_order_and_spelling(reading):
    found, y = reading(RELATIONAL)
    assert_array_equal(found, [[[1, 2], [3, 4]], [[5, np.nan], [7, 8]]])
    assert y.tolist() == ["Up, fast", "banana"]
    labels = ["A", "a", "banana", "007", "NaN", "1.50", "9007199254740993"]
    found, y = reading("@classLabel true\n@data\n" + "".join(f"1,2:3,4:{label}\n" for label in labels))
    assert (found.shape, y.tolist()) == ((7, 2, 2), labels)


def test_labels_with_spaces_quotes_and_percent_signs(reading):
    _, y = reading("@classLabel true lid off lid on\n@data\n1,4:lid on\n7,1:lid off\n")
    assert y.tolist() == ["lid on", "lid off"]
    head = "@relation r\n@attribute a numeric\n@attribute c {'it\\'s',50%,lid on,'a % b'}\n@data\n"
    _, y = reading(head + "1,'it\\'s'\n2,50% % half\n3,lid on\n4,\"a % b\"\n")
    assert y.tolist() == ["it's", "50%", "lid on", "a % b"]


def test_sparse_rows_leave_out_zeros_and_the_first_class(reading):
    head = "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute class {q,p}\n@data\n"
    found, y = reading(head + "{0 4,2 p}\n{1 6}\n{}\n")
    assert (found[:, 0].tolist(), y.tolist()) == ([[4, 0], [0, 6], [0, 0]], ["p", "q", "q"])


def test_the_id_of_a_relational_bag_is_skipped(reading):
    text = RELATIONAL.replace("small\n", "small\n@attribute bag_id {m,n}\n")
    found, y = reading(text.replace("\n'1,2", "\nm,'1,2").replace('\n"5', '\nn,"5'))
    assert (found.shape, y.tolist()) == ((2, 2, 2), ["Up, fast", "banana"])


def test_a_comment_need_not_be_utf8(reading):
    assert_array_equal(reading(TS.encode("latin-1"))[0], X)


def test_a_file_without_labels_as_aeon_writes_it(tmp_path):
    from aeon.datasets import save_to_ts_file

    series = np.arange(24.0).reshape(4, 2, 3)
    save_to_ts_file(series, path=str(tmp_path), problem_name="plain")
    found, y = read(tmp_path / "plain.ts")
    assert_array_equal(found, series)
    assert y is None


def test_unequal_lengths_are_a_list_in_every_format(reading):
    arff = ARFF.split("@data")[0] + "@data\n1,2,3,4,1\n5,6,?,?,2\n"
    for text in (
        "@equalLength false\n@classLabel true 1 2\n@data\n1,2,3,4:1\n5,6:2",
        "1,1,2,3,4\n2,5,6,NaN,NaN",
        arff,
    ):
        assert [case.tolist() for case in reading(text)[0]] == [[[1, 2, 3, 4]], [[5, 6]]]
    assert reading("1,1,2,3,4\n2,5,6,7,NaN")[0].shape == (2, 1, 4)  # one point is a gap


def test_regression_and_no_labels(reading):
    flat = "@relation r\n@attribute a numeric\n@attribute b numeric\n"
    for text in (
        "@targetLabel true\n@data\n1,2:0.5\n3,4:2",
        "0.5 1 2\n2 3 4",
        flat + "@attribute target numeric\n@data\n1,2,.5\n3,4,2",
    ):
        assert_array_equal(reading(text)[1], np.array([0.5, 2.0]), strict=True)
    for text in (
        "@classLabel false\n@data\n1,2\n3,4",
        "@targetLabel false\n@data\n1,2:\n3,4:",
        "@classLabel true a b\n@data\n1,2:?\n3,4:?",
        flat + "@data\n1,2\n3,4",
        flat + "@attribute c {x}\n@data\n1,2,?\n3,4,?",
    ):
        found, y = reading(text)
        assert (found.tolist(), y) == ([[[1, 2]], [[3, 4]]], None)


def test_timestamps(reading):
    channel = "(2024-01-01 00:00:00,{}),(2024-01-01 00:01:00,{})"
    text = "@timeStamps true\n@classLabel true x\n@data\n"
    text += f"{channel.format(-1.5, '2e-3')}:{channel.format('?', '-4E+2')}:x"
    assert_array_equal(reading(text)[0], [[[-1.5, 0.002], [np.nan, -400]]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file has no data"),
        (TS.split("1.5")[0], "line 8: the file has no cases"),
        (TS.replace("@data\n", ""), "line 8: @data must"),
        (TS.replace("6.25", "6.2.5"), 'line 11: "6.2.5" is not'),
        (TS.replace("6.25", "inf"), "line 11: .* finite"),
        (TS.replace(",6.25", ""), "line 11: this case has length 3"),
        (TS.replace("Length 4", "Length 99999999999"), "line 9: this case has length 4"),
        (TS.replace("8:2", "8:3"), "line 10: the label"),
        (TS.replace("4:1", "4:1,2,3,4:1"), "line 9: this case has 2 channels"),
        (TS[:-8], "line 11: .* cut short"),
        (TS.replace("true 1 2", "false"), "line 9: channel 1 has 1 values"),
        (TS.replace("Stamps false", "Stamps true"), r"line 9: .*\(time,value\)"),
        (TS.replace("Small", "Café").encode("latin-1"), "line 2: .*UTF-8"),
        (TS.encode("utf-16"), "line 1: .*UTF-8"),
        (TS.replace("8:2", "8:?"), "line 10: some cases have a label"),
        ("@classLabel true lid on lid off\n@data\n1,2:lid up", "line 3: the label"),
        (ARFF.replace("1.5,-2e-3,3,4,1", "{2 1, 1 1}"), 'line 9: a sparse row .* starts with "1"'),
        (ARFF.replace("1.5,-2e-3,3,4,1", "{5 1}"), "line 9: a sparse row .* below 5"),
        (ARFF.replace("@data", "@attribute person {a,b}\n@data"), "line 8: this is a second label"),
        (
            "@relation r\n" + "@attribute a real\n" * 25_000 + "@data\n" + "{}\n" * 25_000,
            "line 25002: .* limit",
        ),
        ("label\t1960\t1961\t1962\t1963\n" + TABLE, "line 1: .*header"),
        ("kind\t400.5\t402\t410\t431\n" + TABLE, "line 1: .*header"),
        (TABLE + "#3\t1\t2\t3\t4", 'line 4: "#3" could be a label'),
        (
            "0.5,0.1,0.7,1\n0.2,0.3,0.4,2\n0.9,0.8,0.6,1",
            'line 1: .*the last looks like classes.*label="last"',
        ),
        (
            "".join(f"{500 + 7 * row},{3 * row},{row * row},{row % 2}\n" for row in range(9)),
            "line 1: .*the last looks like classes",
        ),
        ("@timeStamps true\n@data\n(2,1),(1,1)", "line 3: .*earlier"),
        ("@timeStamps true\n@data\n(1,1),(2,1):(1,1),(3,1)", "line 3: channel 1 has other times"),
        (ARFF.replace("3,4,1", "3,1"), "line 9: this case has 4 values"),
        (ARFF.replace("8,2", "8,?"), "line 10: some cases have a label"),
        (RELATIONAL.replace("3,4", "3"), "line 8: channel 1 has 1 values"),
        ("Results of 2024\n" + TABLE, "line 1: .*title"),
        ("label\ta\tb\tc\td\n" + TABLE, "line 1: .*header"),
        ("label\t0\t1\t2\t3\n" + TABLE, "line 1: .*header"),
        (TABLE + "NaN\t1\t2\t3\t4", "line 4: the label is missing"),
        (TABLE + "2\t1\t2", "line 4: this row has 2 values"),
    ],
    ids=lambda value: value[:40],
)
def test_errors_name_the_line(reading, text, message):
    with pytest.raises(ValueError, match=f"data: {message}"):
        reading(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.ts"):
        read(tmp_path / "absent.ts")


@pytest.mark.parametrize("name", ["GunPoint", "BasicMotions", "JapaneseVowels"])
def test_real_files_match_aeon_and_are_learnt(name):
    from importlib.resources import files

    from aeon.datasets import load_from_ts_file
    from sprocket_ts import SprocketClassifier

    train, test = (
        files("aeon.datasets") / "data" / name / f"{name}_{split}.ts" for split in ("TRAIN", "TEST")
    )
    (ours, y), (theirs, their_y) = read(train), load_from_ts_file(str(train))
    assert_array_equal(np.concatenate(ours, axis=1), np.concatenate(theirs, axis=1))
    assert_array_equal(np.char.lower(y), their_y)
    assert SprocketClassifier(random_state=0).fit(ours, y).score(*read(test)) > 0.96
