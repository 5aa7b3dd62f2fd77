"""Settings that are declared once, as the fields of a dataclass, and checked by msgspec.

A field's annotation gives its type and bounds, and `setting` its default and meaning. Keywords, flags,
recipes and the manual's tables all read that declaration.
"""

import dataclasses
import functools
import numbers
import re
import typing
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect as schema

from holdem_env.support.errors import InputError, quote, unknown


class Setting(NamedTuple):
    """One declared field. See `setting` for `meaning`, `checked` and `only_with`."""

    name: str
    type: Any
    default: Any
    meaning: str
    checked: bool
    only_with: Mapping[str, tuple[str, ...]]

    @property
    def forms(self) -> list[schema.Type]:
        """The types that a value may have, None apart."""
        return _forms(schema.type_info(self.type))

    @property
    def choices(self) -> tuple[Any, ...]:
        """The names that the setting chooses among, if it is such a setting."""
        return typing.get_args(self.type) if typing.get_origin(self.type) is typing.Literal else ()

    @property
    def allowed(self) -> str:
        """The type and bounds, in words."""
        return _in_words(schema.type_info(self.type))


def setting(default: Any, meaning: str, *, checked: bool = True, only_with: Mapping | None = None) -> Any:
    """Declares a field of a dataclass as a setting.

    Args:
        default: The default value, or a class that makes it.
        meaning: What the setting does, for `--help` and the manual.
        checked: False leaves the value as it was given, for the code that uses it to check.
        only_with: The values of other settings that this one needs, as in `{"episode": ("match",)}`.

    Returns:
        The field.
    """
    notes = {"meaning": meaning, "checked": checked, "only_with": only_with or {}}
    if isinstance(default, type):
        return dataclasses.field(default_factory=default, metadata=notes)
    return dataclasses.field(default=default, metadata=notes)


@functools.cache
def declared(kind: type) -> dict[str, Setting]:
    """The settings of the dataclass `kind`, by name and in order."""
    fields = dataclasses.fields(kind)
    return {f.name: Setting(f.name, f.type, f.default, **f.metadata) for f in fields if f.metadata}


def check_names(kind: str, given: Iterable[str], known: Iterable[str]) -> None:
    """Refuses a name that is not `known`, and suggests the nearest."""
    for name in given:
        if name not in known:
            raise unknown(kind, name, known)


def check_settings(settings: Any, prefix: str = "") -> None:
    """Checks a new frozen dataclass against its declaration, and leaves plain numbers and tuples in it.

    Args:
        settings: The dataclass.
        prefix: Stands before a setting's name in an error.

    Raises:
        InputError: A value has the wrong type, is out of bounds, or lacks a setting that it needs.
    """
    kind: type = type(settings)
    for name, field in declared(kind).items():
        value = getattr(settings, name)
        if value is field.default or not field.checked:
            continue
        object.__setattr__(settings, name, _converted(prefix + name, value, field))
        for other, values in field.only_with.items():
            if getattr(settings, other) not in values:
                needs = " or ".join(f"{other}={needed!r}" for needed in values)
                raise InputError(f"{name}={quote(value)} belongs to {needs}. Set that, or leave it out.")


def _converted(name: str, value: Any, field: Setting) -> Any:
    plain = _plain(value)
    try:
        converted = msgspec.convert(plain, field.type)
    except msgspec.ValidationError as error:
        if field.choices:
            raise unknown(name, value, field.choices) from None
        fault = quote(value)
        if index := re.search(r"`\$\[(\d+)]", str(error)):  # A long list is cut, so name the entry too.
            fault = f"{quote(plain[int(index[1])])} in {fault}"
        raise InputError(f"{name} must be {field.allowed}, not {fault}.") from None
    return tuple(converted) if isinstance(converted, list) else converted


def _plain(value: Any) -> Any:
    """A value in the built-in types, which are all that msgspec takes."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if type(value) is int or isinstance(value, bool | str | bytes | Mapping):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if value % 1 == 0 else float(value)  # type: ignore[call-overload]
    if isinstance(value, Set):
        return NotImplemented  # msgspec would take it for a list, in whatever order it has.
    return [_plain(entry) for entry in value] if isinstance(value, Iterable) else value


def _forms(kind: schema.Type) -> list[schema.Type]:
    forms = kind.types if isinstance(kind, schema.UnionType) else [kind]
    return [form for form in forms if not isinstance(form, schema.NoneType)]


def _in_words(kind: schema.Type) -> str:
    match kind:
        case schema.IntType(ge=low, le=high) | schema.FloatType(ge=low, le=high):
            number = "a whole number" if isinstance(kind, schema.IntType) else "a number"
            if kind.multiple_of:
                number = f"a multiple of {kind.multiple_of}"
            if low is None:
                return number
            return f"{number} of at least {low:,}" if high is None else f"{number} from {low:,} to {high:,}"
        case schema.LiteralType(values):
            return " or ".join(map(repr, values))
        case schema.UnionType():
            forms = _forms(kind)
            if len(forms) == 2 and getattr(forms[1], "item_type", None) == forms[0]:
                return f"{_in_words(forms[0])}, or a list of them"
            return " or ".join(map(_in_words, forms))
        case schema.Metadata(schema.TupleType(entries), {"title": title}):
            return f"a list {title}, each {_in_words(entries[-1])}"
        case schema.CollectionType(entry):
            return "a list" if isinstance(entry, schema.AnyType) else f"a list, each {_in_words(entry)}"
    words = {schema.StrType: "text", schema.BoolType: "true or false", schema.AnyType: "a name or an object"}
    return words.get(type(kind), "a table")
