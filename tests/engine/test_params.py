import math

import numpy as np
import pytest
from support.meadow import MeadowParams

from evolarium import InputError
from evolarium.engine.model.params import flat_values, parameters, read_changes
from evolarium.engine.model.typed_values import read_number

DEFAULTS = MeadowParams()


def test_parameters_come_with_their_declarations_in_order():
    declared = {parameter.key: parameter for parameter in parameters(DEFAULTS)}
    assert list(declared) == ["scale", "selection", "founders", "fewest", "most", "grass.rate", "grass.kind"]
    assert (declared["grass.rate"].meaning, declared["grass.rate"].live) == ("Tufts a tick", True)
    assert [declared[key].allowed for key in ("selection", "founders", "grass.kind")] == [
        "true or false",
        "a whole number from 0 to 100000",
        '"short" or "tall"',
    ]


@pytest.mark.parametrize(
    ("key", "given", "meant"),
    [
        ("grass.rate", 2, 2.0),
        ("grass.rate", np.float32(0.5), 0.5),
        ("grass.rate", " 0,125 ", 0.125),
        ("grass.rate", "1.500", 1.5),
        ("grass.rate", "2e3", 2000.0),
        ("most", "1e4", 10_000),
        ("most", "10_000", 10_000),
        ("most", "10 000", 10_000),
        ("most", "1,000,000", 10**6),
        ("most", "1.000.000", 10**6),
        ("most", 50.0, 50),
        ("most", "“50”", 50),
        ("selection", "OFF", False),
        ("selection", 0, False),
        ("selection", np.True_, True),
        ("grass.kind", " 'Tall'", "tall"),
    ],
)
def test_a_value_is_read_as_meant_and_in_its_declared_type(key, given, meant):
    value = flat_values(DEFAULTS.changed({key: given}))[key]
    assert (value, type(value)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("key", "given"),
    [
        *[
            ("grass.rate", bad)
            for bad in (-1, 2001, math.nan, "inf", "1e999", 10**400, True, None, [1], "", "1,2,3")
        ],
        *[("most", bad) for bad in (1.5, "1,5", "1e30", np.ones(2))],
        *[("selection", bad) for bad in (2, "maybe", 1.0)],
        *[("grass.kind", bad) for bad in ("medium", 1)],
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_value_that_is_not_allowed_is_refused_with_what_is(key, given):
    with pytest.raises(InputError, match=f"^{key} must be .*, not "):
        DEFAULTS.changed({key: given})


@pytest.mark.parametrize(("key", "given"), [("grass.rate", "1,500"), ("most", "1,500"), ("most", "1.500")])
def test_a_number_with_two_meanings_is_refused_with_both(key, given):
    with pytest.raises(InputError, match=r"could mean 1500 or 1\.5"):
        DEFAULTS.changed({key: given})


def test_a_typeset_minus_is_a_minus():
    assert read_number("pull", "−0,5") == -0.5


def test_keys_may_be_nested_or_dotted_in_any_case():
    for changes in ({"grass": {"rate": 2}}, {" Grass . RATE": 2}, {"grass.rate": 2, "GRASS": {"rate": "2"}}):
        assert read_changes(DEFAULTS, changes) == {"grass.rate": 2.0}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gras.rate": 1}, "Did you mean 'grass.rate'"),
        ({"rate": 1}, "Did you mean 'grass.rate'"),
        ({"most": 1, "MOST": 2}, "most is given twice"),
        ({"fewest": 50}, "^fewest cannot be above most"),
        ([("most", 1)], "must be a table"),
    ],
)
def test_wrong_changes_name_their_cause(changes, message):
    with pytest.raises(InputError, match=message):
        DEFAULTS.changed(changes)


def test_changes_are_judged_together_and_leave_the_original_alone():
    assert DEFAULTS.changed({"fewest": 50, "most": 60}).fewest == 50
    assert MeadowParams() == DEFAULTS


def test_only_live_parameters_change_in_mid_run():
    assert read_changes(DEFAULTS, {"most": 1, "founders": 30}, live=True) == {"most": 1, "founders": 30}
    with pytest.raises(InputError, match="founders cannot change in mid-run"):
        read_changes(DEFAULTS, {"founders": 31}, live=True)
