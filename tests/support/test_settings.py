"""One declaration gives a setting its check, its error, its flag and its row in the manual."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pytest
import typer
from msgspec import Meta
from typer.testing import CliRunner

from docs.settings_tables import row
from holdem_env import InputError
from holdem_env.cli.flags import _with_flags
from holdem_env.core.rules import Chips, ChipsOrZero
from holdem_env.support.settings import check_settings, declared, setting

Level = Annotated[tuple[Chips, Chips, ChipsOrZero], Meta(title="(small blind, big blind, ante)")]


@dataclasses.dataclass(frozen=True)
class House:
    kind: Literal["cash", "tournament"] = setting("cash", "The kind of game.")
    rake: Annotated[float, Meta(ge=0, le=0.1)] = setting(0.0, "The house's share.")
    twice: bool = setting(False, "Whether the board is run twice.")
    stack: Chips | Sequence[Chips] = setting(100, "The chips.")
    levels: tuple[Level, ...] | None = setting(None, "The blinds.", only_with={"kind": ("tournament",)})

    def __post_init__(self):
        check_settings(self)


def test_values_become_plain_numbers_and_tuples():
    house = House("tournament", np.float64(0.05), np.True_, np.array([5.0, 6.0]), [[np.int8(1), 2.0, 0]])
    assert repr(dataclasses.astuple(house)) == "('tournament', 0.05, True, (5, 6), ((1, 2, 0),))"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"kind": "cahs"}, "Unknown kind 'cahs'. Did you mean 'cash'? Choose from: cash, tournament."),
        ({"rake": 0.5}, "rake must be a number from 0 to 0.1, not 0.5."),
        ({"rake": float("nan")}, "rake must be a number from 0 to 0.1, not nan."),
        ({"twice": "no"}, "twice must be true or false, not 'no'."),
        ({"stack": True}, "or a list of them, not True."),
        ({"stack": {5, 6}}, "or a list of them, not {5, 6}."),
        ({"stack": [5] * 9 + [0.5]}, "not 0.5 in [5, 5, 5, 5, 5, 5, ...]."),
        ({"levels": [(1, 2)]}, "(small blind, big blind, ante), each a whole number"),
        ({"levels": [(1, 2, 0)]}, "belongs to kind='tournament'. Set that, or leave it out."),
    ],
)
def test_an_error_names_the_value_and_what_is_allowed(given, message):
    with pytest.raises(InputError) as error:
        House(**given)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", {}),
        ("--rake 0.05 --twice --stack 7", {"rake": 0.05, "twice": True, "stack": 7}),
        ("--stack 7,8 --levels 1/2/0", {"stack": [7, 8], "levels": [[1, 2, 0]]}),
    ],
)
def test_each_setting_is_a_flag(flags, expected):
    app, received = typer.Typer(), []
    app.command("run")(_with_flags(declared(House), lambda settings: received.append(settings)))
    assert CliRunner().invoke(app, flags.split()).exit_code == 0
    assert received == [expected]


def test_each_setting_is_a_row_of_the_manual():
    assert (
        row(declared(House)["rake"]) == "| `rake` | `0.0` | a number from 0 to 0.1 | The house's share. |\n"
    )
