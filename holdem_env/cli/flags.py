"""The flags that several subcommands share. Those of a game follow from its declared settings."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from msgspec import inspect as schema

from holdem_env.core.rules import Rules
from holdem_env.sim.keywords import Keywords
from holdem_env.support.errors import InputError, quote
from holdem_env.support.settings import Setting, declared

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
QuestionBudget = Annotated[
    int | None,
    typer.Option(
        help="The most extra questions for an agent, about cards that it does not hold.  [default: any]"
    ),
]
Command = Callable[..., None]

_COMMANDS_CHOOSE = ("num_players", "showdown")  # Their defaults depend on the command.
_FLAG_TYPES = {schema.IntType: int, schema.FloatType: float, schema.BoolType: bool}


def number_list(name: str, text: str) -> list[Any]:
    """The numbers in the flag `name`. "min" stays text, and slashes join a list within the list.

    >>> number_list("bet_sizes", "min,0.5,1"), number_list("levels", "10/20, 20/40")
    (['min', 0.5, 1], [[10, 20], [20, 40]])
    """

    def entry(word: str) -> Any:
        if "/" in word:
            return [entry(part) for part in word.split("/")]
        if word == "min":
            return word
        return int(word) if word.isdecimal() else float(word)

    try:
        return [entry(word) for word in text.replace(",", " ").split()]
    except ValueError:
        flag = "--" + name.replace("_", "-")
        raise InputError(f"{flag} takes numbers with commas between, not {quote(text)}.") from None


def _is_list(form: schema.Type) -> bool:
    return isinstance(getattr(form, "type", form), schema.CollectionType | schema.TupleType)


def _value(setting: Setting, given: Any) -> Any:
    if not any(map(_is_list, setting.forms)):
        return given
    numbers = number_list(setting.name, given)
    return numbers[0] if len(numbers) == 1 and not all(map(_is_list, setting.forms)) else numbers


def _flag(setting: Setting) -> inspect.Parameter:
    """The flag is None unless given, so that a recipe or a command can supply the default."""
    forms, text = setting.forms, setting.meaning
    if setting.default is not None and setting.name not in _COMMANDS_CHOOSE:
        text += f"  [default: {setting.default}]"
    kind = _FLAG_TYPES.get(type(forms[0]), str) if len(forms) == 1 else str
    metavar = "N,N,..." if any(map(_is_list, forms)) else "|".join(setting.choices)
    option = Annotated[kind | None, typer.Option(help=text, metavar=metavar or None, show_default=False)]  # type: ignore[valid-type]
    return inspect.Parameter(setting.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)


def _with_flags(flags: dict[str, Setting], command: Command) -> Command:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in flags}
        settings = {name: _value(flags[name], value) for name, value in given.items() if value is not None}
        command(**arguments, settings=settings)

    parameters = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
    parameters += map(_flag, flags.values())
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def flags_of(*names: str) -> Callable[[Command], Command]:
    """Adds a flag for each of these settings. The command gets those given as its keyword `settings`."""
    settings = declared(Rules) | declared(Keywords)
    return functools.partial(_with_flags, {name: settings[name] for name in names})


rules_flags = flags_of(*declared(Rules))
game_flags = flags_of(*declared(Rules), *declared(Keywords))
