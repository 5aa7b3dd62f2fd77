"""The flags that several subcommands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from holdem_env.support.errors import InputError, quote

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

# By setting: the flag's type and its help.
_RULES = {
    "num_players": (int, "Seats at the table, 2 to 10."),
    "stack": (str, "Chips for each player, or one number per seat: 1000,130,1000.  [default: 1000]"),
    "small_blind": (int, "[default: 10]"),
    "big_blind": (int, "[default: 20]"),
    "ante": (int, "Paid by all."),
    "big_blind_ante": (int, "Paid by the big blind, after its blind."),
    "straddle": (int, "A third blind, of at least twice the big blind."),
    "min_raise": (str, "previous (the default) or big_blind."),
    "max_raises": (int, "A cap on full bets and raises per round."),
    "showdown": (str, "show, muck_losers or choose."),
}
_ENVIRONMENT = {
    "episode": (str, "hand (the default) or match."),
    "max_hands": (int, "The hands after which a match is cut off.  [default: 10000]"),
    "stack_range": (str, "Draw each stack from LOW,HIGH."),
    "actions": (str, "menu (the default), exact, continuous or push-fold."),
    "bet_sizes": (str, "The menu's raises, in pots.  [default: min,0.5,0.75,1,1.5,2]"),
    "observation": (str, "vector (the default), strength, planes or tokens."),
    "on_illegal": (str, "check-fold, nearest or error."),
}
_LISTS = ("stack", "stack_range", "bet_sizes")

Command = Callable[..., None]


def number_list(name: str, text: str) -> list[Any]:
    """The numbers in a flag such as `--bet-sizes min,0.5,1`. "min" stays text."""
    numbers: list[Any] = []
    for word in text.replace(",", " ").split():
        try:
            if word == "min":
                numbers.append(word)
            else:
                numbers.append(int(word) if word.isdecimal() else float(word))
        except ValueError:
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{flag} takes numbers with commas between, not {quote(text)}.") from None
    return numbers


def _setting(name: str, value: Any) -> Any:
    if name not in _LISTS:
        return value
    numbers = number_list(name, value)
    return numbers[0] if name == "stack" and len(numbers) == 1 else numbers


def _with_flags(flags: dict[str, tuple[type, str]], command: Command) -> Command:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in flags}
        settings = {name: _setting(name, value) for name, value in given.items() if value is not None}
        command(**arguments, settings=settings)

    parameters = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
    for name, (kind, text) in flags.items():
        option = Annotated[kind | None, typer.Option(help=text, show_default=False)]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        )
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def rules_flags(command: Command) -> Command:
    """Adds a flag for each setting of `Rules`. The command gets those given as its keyword `settings`."""
    return _with_flags(_RULES, command)


def game_flags(command: Command) -> Command:
    """`rules_flags`, and the environments' keywords too."""
    return _with_flags(_RULES | _ENVIRONMENT, command)
