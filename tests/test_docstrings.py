"""Each public function, class and method says what it does, and gives its arguments, result and errors."""

import ast
import dataclasses
import inspect
import re
import textwrap

import pytest

from docs.public_api import own_bases, public_members, public_objects


def section(text, title):
    found = re.search(rf"^{title}:\n((?:    .*\n|\n)+)", text + "\n", re.MULTILINE)
    return found[1] if found else ""


def raised_by(function):
    """The errors that a function's own body raises, by name."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except OSError:  # A dataclass's constructor has no source.
        return set()
    errors = [ast.unparse(node.exc) for node in ast.walk(tree) if isinstance(node, ast.Raise) and node.exc]
    names = {error.partition("(")[0].replace("unknown", "InputError") for error in errors}
    return {name for name in names if name[0].isupper()} - {"NotImplementedError"}


def gaps(function, text):
    """What the docstring `text` leaves unsaid about a function."""
    if not text:
        return ["a docstring"]
    if text.startswith("Internal"):
        return []
    signature = inspect.signature(function)
    described = re.findall(r"^    \**(\w+):", section(text, "Args"), re.MULTILINE)
    written = inspect.unwrap(function).__code__.co_varnames  # Declared settings describe themselves.
    arguments = [
        name for name in signature.parameters if name in written and not re.match("self$|cls$|_", name)
    ]
    missing = [f"Args: {name}" for name in arguments if name not in described]
    has_result = signature.return_annotation not in (None, "None", signature.empty)
    if has_result and not section(text, "(?:Returns|Yields)"):
        missing.append("Returns")
    return missing + [f"Raises: {e}" for e in sorted(raised_by(function)) if e not in section(text, "Raises")]


def gaps_of_class(kind):
    text = inspect.cleandoc(vars(kind).get("__doc__") or "")
    if not text or text.startswith(f"{kind.__name__}("):  # Dataclasses and named tuples make one up.
        yield "a docstring"
    constructor = next((vars(base)["__init__"] for base in own_bases(kind) if "__init__" in vars(base)), None)
    if constructor and not dataclasses.is_dataclass(kind) and not getattr(kind, "_is_protocol", False):
        yield from gaps(constructor, f"{inspect.cleandoc(constructor.__doc__ or '')}\n\n{text}".strip())
    for name in public_members(kind):
        member = getattr(kind, name, None)
        # The reference shows an override with the docstring of its base.
        docstrings = [getattr(base, name).__doc__ for base in own_bases(kind) if name in vars(base)]
        text = inspect.cleandoc(next(filter(None, docstrings), ""))
        if inspect.isfunction(member) or inspect.ismethod(member):
            yield from (f"{name}: {gap}" for gap in gaps(member, text))
        elif isinstance(member, property) and not text:
            yield f"{name}: a docstring"


PUBLIC = {thing: name for name, thing in reversed(public_objects().items()) if callable(thing)}


@pytest.mark.parametrize("thing", PUBLIC, ids=PUBLIC.get)
def test_a_public_name_is_documented(thing):
    missing = gaps_of_class(thing) if inspect.isclass(thing) else gaps(thing, inspect.getdoc(thing))
    assert "; ".join(missing) == ""


def test_each_kind_of_gap_is_found():
    def halve(pot: int, *, odd: bool = False) -> int:
        raise ValueError(pot)

    assert gaps(halve, None) == ["a docstring"]
    assert gaps(halve, "Halves.\n\nArgs:\n    pot: Chips.") == ["Args: odd", "Returns", "Raises: ValueError"]
    whole = "Args:\n    pot: Chips.\n    odd: Up.\n\nReturns:\n    Half.\n\nRaises:\n    ValueError: Always."
    assert gaps(halve, whole) == []
