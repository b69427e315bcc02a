"""Errors carry their place as fields, and each interface words them for its own users."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import sprocket_ts as st
from conftest import output, waves
from sprocket_ts._cli.errors import CommandWording
from sprocket_ts._errors import InputError, Wording, from_crate


def raised(call, *arguments):
    with pytest.raises(InputError) as caught:
        call(*arguments)
    return caught.value


def test_an_error_pickles_with_its_fields():
    error = InputError("is odd", case=3, channel=1, line=7, parameter="X", remedy="mark_gap", path="a.ts")
    copy = pickle.loads(pickle.dumps(error))
    assert vars(copy) == vars(error)
    assert str(copy) == "a.ts: line 7: case 3, channel 1 of X is odd; mark a gap with NaN"


def test_each_interface_has_its_own_words():
    error = InputError("is short", case=1, channel=0, remedy="accept_any_length")
    assert re.fullmatch(r'case 1, channel 0 is short; .* lengths="own" .*', str(error))
    worded = CommandWording(["a", "case 0"], ["ax"]).message(error)
    assert re.fullmatch(r"series 'case 0', channel 'ax' is short; .* --lengths own .*", worded)

    error = from_crate("is odd", "separator")
    assert str(error) == "sep is odd"
    assert CommandWording().message(error) == "--sep is odd"


def test_every_remedy_of_the_crate_has_words():
    source = (Path(__file__).parents[1] / "src" / "error.rs").read_text()
    body = source.partition("pub enum Remedy {")[2].partition("\n}")[0]
    variants = re.findall(r"^    (\w+),$", body, re.MULTILINE)
    names = {re.sub(r"\B([A-Z])", r"_\1", variant).lower() for variant in variants}
    assert "add_case_axis" in names
    assert names <= set(Wording.remedies)
    # The command line reads tables with `read_table`, which has remedies of its own.
    only_for_read = {
        "decimal_comma",
        "decimal_point",
        "space_separator",
        "separator_and_decimal",
        "other_table",
    }
    assert set(Wording.remedies) - set(CommandWording.remedies) == {*only_for_read, "name_label"}


def test_a_case_is_numbered_in_the_whole_of_the_input(estimator, monkeypatch):
    monkeypatch.setattr("sprocket_ts._neighbors._CHUNK_VALUES", 1)
    X, y = waves(42)
    estimator.fit(X, y)
    X[37, 1, 5] = np.inf
    error = raised(output, estimator, X)
    assert (error.case, error.channel) == (37, 1)
    assert str(error).startswith("case 37, channel 1 has infinity")


def test_a_file_error_has_its_path_and_line(tmp_path):
    path = tmp_path / "table"
    path.write_text("1\t2\t3\n2\t4\tx\n")
    error = raised(st.read, path)
    assert (error.path, error.line) == (str(path), 2)


def test_a_case_with_uneven_channels_is_named():
    error = raised(st.Hydra().fit, [[[1, 2], [3, 4]], [[1, 2], [3]]])
    assert str(error).startswith("case 1 of X has channels that differ in length")


def test_one_pair_has_no_case_number():
    error = raised(st.distance, np.ones(2), np.array([1, np.nan]))
    assert (error.parameter, error.case, error.channel) == ("y", None, 0)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (st.SprocketClassifier("usize"), 'n_kernels must be a positive whole number, but is "usize"'),
        (st.SprocketClassifier(None), "n_kernels must be a positive whole number, but is None"),
        (st.HydraClassifier(max_memory="4GB"), 'max_memory must be a number, but is "4GB"'),
        (st.HydraClassifier(normalize=1), "normalize must be True or False, but is 1"),
        (st.HydraClassifier(class_weight={0: "x"}), 'class_weight must be a number, but is "x"'),
        (st.Rocket(padding="variant"), 'padding must be one of ["zeros", "circular"], but is "variant"'),
        (st.Hydra(lengths=3), 'lengths must be one of ["own", "pad", "resample"], but is 3'),
        (st.EnsembleClassifier(st.Hydra(), ["all"]), 'shares must be a number, but is "all"'),
    ],
)
def test_a_setting_of_the_wrong_type(model, message):
    error = raised(model.fit, *waves())
    assert str(error) == message
    assert error.parameter == message.split()[0]


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ({"window": -1}, {"window": -1}),
        ({"window": 1.5}, {"window": 1.5}),
        ({"window": "wide"}, {"window": "wide"}),
        ({"distance": "lcss"}, {"metric": "lcss"}),
        ({"distance": {"msm": 4, "lcss": 4}}, {"metric": "lcss"}),
        ({"distance_params": {"c": -1}}, {"c": -1}),
        ({"distance_params": {"g": 1}}, {"g": 1}),
    ],
    ids=str,
)
def test_a_bad_distance_reads_the_same_on_an_estimator(settings, arguments):
    expected = raised(lambda: st.distance([1], [2], **arguments))
    for model in (st.Sprocket(**settings), st.SprocketClassifier(**settings)):
        error = raised(model.fit, *waves())
        assert (str(error), error.parameter) == (str(expected), expected.parameter)
