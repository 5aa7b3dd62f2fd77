"""The ACPC's game files, to and from `Rules`.

The ACPC numbers players by position, clockwise from the button's left. In these `Rules` each seat is that
position, so the last seat has the button.
"""

import functools
import os
import re

from holdem_env.core.rules import Rules
from holdem_env.core.table import MAX_SEATS
from holdem_env.core.variants import VARIANTS, Shape
from holdem_env.support.errors import InputError, quote, unknown
from holdem_env.support.files import file_path, read_blocks

_ENDLESS = 2**31 - 1  # the dealer's stack, where the file gives none
_NO_CAP = 255
_LONGEST_FILE = 2**14  # characters
_BY_PLAYER, _BY_ROUND = ("stack", "blind"), ("raiseSize", "firstPlayer", "maxRaises", "numBoardCards")
_SINGLE = ("numPlayers", "numRounds", "numSuits", "numRanks", "numHoleCards")
_NAMES = {name.lower(): name for name in (*_BY_PLAYER, *_BY_ROUND, *_SINGLE)}
_SETTING = re.compile(r"([a-z]+)[\s=]*((?:[0-9]{1,10}\b[\s,]*)+)", re.IGNORECASE | re.ASCII)

Settings = dict[str, list[int]]


def read_acpc_game(path: str | os.PathLike[str]) -> Rules:
    """Reads a game file of the ACPC's dealer.

    Args:
        path: The file, such as "holdem.nolimit.2p.reverse_blinds.game".

    Returns:
        The same game as `Rules`. Stacks are listed by position, from the button's left. A limit game that
        names no stacks gets some that cannot run out.

    Raises:
        InputError: The file cannot be read, or its game is none of ours. The message names the setting.
    """
    path = file_path(path, "holdem.limit.2p.reverse_blinds.game")
    try:
        text = ""
        for block in read_blocks(path):
            if len(text := text + block) > _LONGEST_FILE:
                raise InputError("It is far too long for a game file of the ACPC.")
        return parse_game(text)
    except InputError as error:
        raise InputError(f"Cannot use the game file {str(path)!r}. {error}") from None


@functools.lru_cache(maxsize=16)
def parse_game(text: str) -> Rules:
    """The game that a file's text defines. A semicolon may stand for a line break."""
    is_limit, given = _read_settings(text)
    [players] = _needed(given, "numPlayers", 1)
    if not 2 <= players <= MAX_SEATS:
        raise InputError(f"numPlayers must be from 2 to {MAX_SEATS}, not {players}.")
    variant = _variant(is_limit, given)
    shape, blinds = VARIANTS[variant], _needed(given, "blind", players)
    if players > shape.max_players:
        raise InputError(f"numPlayers is {players}, but {shape.title} is played here by {shape.max_players}.")
    unit, rounds = max(*blinds, 1), len(shape.streets)
    small_blind = min(max(blinds[1 if players == 2 else 0], 1), unit)
    # As for the dealer, a round that a list leaves out has the default.
    caps = [*given.get("maxRaises", []), *[_NO_CAP] * rounds][:rounds]
    given["firstPlayer"] = [*given.get("firstPlayer", []), *[1] * rounds]
    if min(caps) == 0:
        raise InputError(f"maxRaises is {_words(caps)}, but here every round must allow a bet.")
    for name, ours in _stakes(shape, players, small_blind, unit).items():
        if (theirs := _needed(given, name, len(ours))) != ours:
            raise _differs(name, theirs, [ours], f"{shape.title} for {players}")
    stacks = _needed(given, "stack", players) if "stack" in given else [_ample_stack(shape, unit, caps)]
    if min(stacks) <= unit:
        raise InputError(f"stack is {_words(stacks)}, but here each must be above the largest blind, {unit}.")
    is_usual = tuple(caps) == shape.max_raises or (not is_limit and min(caps) >= _NO_CAP)
    return Rules(
        variant=variant,  # type: ignore[arg-type]
        num_players=players,
        stack=stacks[0] if len(set(stacks)) == 1 else stacks,
        max_raises=None if is_usual else caps,
        **({"small_blind": small_blind, "big_blind": unit} if shape.has_blinds else {"ante": unit}),  # type: ignore[arg-type]
    )


def _read_settings(text: str) -> tuple[bool, Settings]:
    """Whether the game is a limit one, as it is by default, and the numbers of each setting."""
    is_limit, given = True, Settings()
    lines = (line for whole in text.splitlines() for line in whole.partition("#")[0].split(";"))
    for line in filter(None, (" ".join(line.split()) for line in lines)):
        if line.lower() == "end gamedef":
            break
        if line.lower() in ("limit", "nolimit"):
            is_limit = line.lower() == "limit"
        elif setting := _SETTING.fullmatch(line):
            if setting[1].lower() not in _NAMES:
                raise unknown("setting", setting[1], _NAMES.values())
            given[_NAMES[setting[1].lower()]] = [*map(int, re.findall("[0-9]+", setting[2]))]
        elif line.lower() != "gamedef":
            raise InputError(
                f"The line {quote(line)} is not one of a game file, which has lines such as 'nolimit' and "
                "'blind = 100 50' between 'GAMEDEF' and 'END GAMEDEF'."
            )
    return is_limit, given


def _needed(given: Settings, name: str, count: int) -> list[int]:
    if name not in given:
        raise InputError(f"The setting {name} is missing.")
    if len(given[name]) < count:
        raise InputError(f"{name} must list {count} numbers, and is {_words(given[name])}.")
    return given[name][:count]


def _variant(is_limit: bool, given: Settings) -> str:
    """Narrows our variants down setting by setting, so that a refusal names the first that fits none."""
    cards = {name: _cards(shape) for name, shape in VARIANTS.items() if shape.is_limit == is_limit}
    for name in ("numHoleCards", "numRounds", "numBoardCards", "numRanks", "numSuits"):
        choices = [settings[name] for settings in cards.values()]
        theirs = _needed(given, name, len(choices[0]))
        if theirs not in choices:
            raise _differs(name, theirs, choices, f"such a {'limit' if is_limit else 'no-limit'} game")
        cards = {variant: settings for variant, settings in cards.items() if settings[name] == theirs}
    return next(iter(cards))


def _cards(shape: Shape) -> Settings:
    return {
        "numRounds": [len(shape.streets)],
        "numSuits": [len({card % 4 for card in shape.deck})],
        "numRanks": [len({card // 4 for card in shape.deck})],
        "numHoleCards": [shape.hole_cards],
        "numBoardCards": [*shape.board_cards],
    }


def _stakes(shape: Shape, players: int, small_blind: int, unit: int) -> Settings:
    """The blinds, who starts each round, and the sizes of a limit game. `unit` is that of `Rules`."""
    blinds, first = [small_blind, unit, *[0] * (players - 2)], 3
    if not shape.has_blinds:
        blinds, first = [unit] * players, 1
    elif players == 2:
        blinds, first = blinds[::-1], 2
    stakes = {"blind": blinds, "firstPlayer": [first, *[1] * (len(shape.streets) - 1)]}
    return stakes | ({"raiseSize": raise_sizes(shape, unit)} if shape.is_limit else {})


def raise_sizes(shape: Shape, unit: int) -> list[int]:
    """The chips that a raise adds in each round of a limit game."""
    return [size * (unit if shape.has_blinds else 1) for size in shape.bet_sizes]


def _ample_stack(shape: Shape, unit: int, caps: list[int]) -> int:
    """In a limit game it is as deep as our default, which agents were trained with, if that is enough."""
    if not shape.is_limit:
        return _ENDLESS
    most = unit + sum(size * cap for size, cap in zip(raise_sizes(shape, unit), caps, strict=True))
    default = Rules()
    return max(most + unit, default.stacks[0] * unit // (default.big_blind if shape.has_blinds else 1))


def _differs(name: str, theirs: list[int], choices: list[list[int]], game: str) -> InputError:
    ours = " or ".join(dict.fromkeys(map(_words, choices)))
    return InputError(f"{name} is {_words(theirs)}, but {game} is played here only with {name} = {ours}.")


def _words(numbers: list[int]) -> str:
    return " ".join(map(str, numbers))


def game_lines(rules: Rules) -> list[str]:
    """The lines of a game file.

    Raises:
        InputError: The ACPC has no way to state one of the rules.
    """
    shape = rules.shape
    for name in ("ante", "big_blind_ante", "straddle") if shape.has_blinds else ():
        if chips := getattr(rules, name):
            raise InputError(f"The ACPC's hold'em has no {name}, and this game's is {chips}.")
    if rules.min_raise != "previous":
        raise InputError(f"The ACPC has only min_raise='previous', not {rules.min_raise!r}.")
    if not rules.unit < min(rules.stacks) <= max(rules.stacks) <= _ENDLESS:
        raise InputError(
            f"For the ACPC each stack must be above the largest blind, {rules.unit}, and at most "
            f"{_ENDLESS:,}, not {quote(list(rules.stacks))}."
        )
    settings = {"numPlayers": [rules.num_players], "stack": [*rules.stacks]}
    settings |= _stakes(shape, rules.num_players, rules.small_blind, rules.unit)
    if any(rules.raise_caps):
        settings["maxRaises"] = [min(cap, _NO_CAP) for cap in rules.raise_caps]
    lines = (f"{name} = {_words(numbers)}" for name, numbers in (settings | _cards(shape)).items())
    return ["GAMEDEF", "limit" if shape.is_limit else "nolimit", *lines, "END GAMEDEF"]


@functools.cache
def usual_game(is_limit: bool, players: int) -> Rules:
    """The competition's own hold'em. It had no six-player game, so that is the one of the Pluribus logs."""
    if is_limit:
        return Rules(variant="limit", num_players=players, stack=500, small_blind=5, big_blind=10)
    return Rules(num_players=players, stack=10_000 if players == 6 else 20_000, small_blind=50, big_blind=100)


# The game files that come with the dealer, as far as their games are ours.
USUAL_GAMES = {
    "holdem.limit.2p.reverse_blinds.game": usual_game(True, 2),
    "holdem.limit.3p.game": usual_game(True, 3),
    "holdem.nolimit.2p.reverse_blinds.game": usual_game(False, 2),
    "holdem.nolimit.3p.game": usual_game(False, 3),
    "leduc.game": Rules(variant="leduc"),
}
