"""An argument of the wrong type is named, with what would do."""

import pytest

from holdem_env import Hand, InputError, Tables
from holdem_env.history import Decisions, HandWriter, to_arrays, to_phh
from holdem_env.wrappers import record_hands
from tests.history.hands import replayed


@pytest.fixture
def result():
    return replayed("p3 f, p1 f")


@pytest.mark.parametrize("path", [None, 987, ""])
def test_a_path_must_name_a_file(path, result):
    for use in (
        HandWriter,
        Decisions.load,
        to_arrays(result).save,
        lambda path: record_hands(Tables(1), path),
    ):
        with pytest.raises(InputError, match=f"path must name a file, such as .*, not {path!r}"):
            use(path)


@pytest.mark.parametrize("details", [dict(seat="Ann"), dict(seat=10), dict(players=2), dict(players="Ann")])
def test_a_writer_refuses_what_fits_no_table_before_it_makes_a_file(details, tmp_path):
    [name] = details
    with pytest.raises(InputError, match=f"{name} must"):
        HandWriter(tmp_path / "a.phhs", **details)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("players", [3, [0, 1], [["p1"]]])
def test_the_players_to_learn_from_are_names(players, result):
    with pytest.raises(InputError, match="players must be a name or a list of names"):
        to_arrays(result, players=players)


def test_names_may_come_from_any_iterable(result):
    assert to_arrays(result, players=iter(["p1"])).seats.tolist() == [0]


def test_other_arguments_are_named(result):
    with pytest.raises(InputError, match="comments must be a dict"):
        to_phh(Hand(), comments=["a", "b"])
    with pytest.raises(InputError, match="indexed by row, not by 'masks'"):
        to_arrays(result)["masks"]
