"""What a text such as `module:name` or `folder/file.py:name(depth=2)` refers to."""

import ast
import functools
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Mapping
from typing import Any

from holdem_env.agents.python_files import import_file
from holdem_env.agents.torch_agent import is_module
from holdem_env.support.errors import InputError, quote

_NAME = r"[^\W\d][\w.]*"
_REFERENCE = re.compile(
    rf"(?:(?P<file>.+?\.py)|(?P<module>{_NAME})):(?P<name>{_NAME})(?P<call>\(.*)?", re.DOTALL
)
_KEY = re.compile(
    r"""((?:key|token|secret|password)(?: *= *|['"]: *)|\bBearer |://(?=[^/\s]*@)|"""
    r"""(?<=['"])(?=(?:sk-|xai-|gsk_|hf_|AIza)[\w-]{20}))('[^']*'|"[^"]*"|[^\s'"&@)]+)""",
    re.IGNORECASE,
)


def without_keys(text: str) -> str:
    """Such a text as results may show it.

    >>> print(without_keys("bot.py:make(api_key='sk-1', url='https://me:pw@host/v1?token=abc', tokens=9)"))
    bot.py:make(api_key=***, url='https://***@host/v1?token=***', tokens=9)
    >>> print(without_keys("bot.py:make('sk-0123456789abcdefghijklmn', headers={'x-api-key': 'abc'})"))
    bot.py:make('***', headers={'x-api-key': ***})
    """
    return _KEY.sub(r"\1***", text) if "(" in text else text


def names_code(source: object) -> bool:
    """Whether it is such a text. A file of that very name comes first."""
    text = os.fspath(source) if isinstance(source, os.PathLike) else source
    return isinstance(text, str) and bool(_REFERENCE.fullmatch(text)) and not os.path.exists(text)


def made_by(text: str, arguments: Mapping[str, Any]) -> tuple[Any, bool]:
    """Imports what a text names. A class, or a function that makes something, is called with the arguments.

    Returns:
        The result, and whether it is a function of observations and masks.
    """
    reference = _REFERENCE.fullmatch(text)
    if reference is None:
        raise InputError(f"Expected module:name or folder/file.py:name, not {quote(text)}.")
    if reference["file"] and not os.path.isfile(os.path.expanduser(reference["file"])):
        raise InputError(f"There is no file at {reference['file']!r}. Check the path.")
    positional, keywords = _parsed_arguments(reference["call"] or "()")
    keywords |= arguments
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.append(os.getcwd())  # The `holdem` script, unlike `python`, does not look there.
    try:
        found = _imported(reference["file"], reference["module"], reference["name"])
        is_called = bool(reference["call"] or arguments)
        if isinstance(found, type):
            return found(*positional, **keywords), False
        if not callable(found) or hasattr(found, "policy") or is_module(found):
            if is_called:
                raise TypeError(f"{reference['name']} is no class or function, and takes no arguments")
            return found, False
        if positional or not _is_policy_function(
            found, keywords, bool(reference["module"]) and not is_called
        ):
            return found(*positional, **keywords), False
        return functools.partial(found, **keywords) if keywords else found, True
    except (Exception, SystemExit) as error:  # A script that parses its flags on import exits.
        raise InputError(
            f"Cannot load the agent {without_keys(text)!r}: {type(error).__name__}: {error}"
        ) from error


def _imported(file: str | None, module: str | None, name: str) -> Any:
    if file is None:
        return pkgutil.resolve_name(f"{module}:{name}")
    found: Any = import_file(file)
    if not hasattr(found, first := name.partition(".")[0]):
        raise AttributeError(f"the file defines no {first!r}")
    return functools.reduce(getattr, name.split("."), found)


def _parsed_arguments(text: str) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of a call, which may be only literals, so that the text itself runs no code.

    >>> _parsed_arguments("('runs/a', sizes=[0.5, 1])")
    (['runs/a'], {'sizes': [0.5, 1]})
    """
    try:
        call = ast.parse(f"call{text}", mode="eval").body
        if (
            isinstance(call, ast.Call)
            and isinstance(call.func, ast.Name)
            and all(k.arg for k in call.keywords)
        ):
            keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
            return [ast.literal_eval(argument) for argument in call.args], keywords
    except (SyntaxError, ValueError, TypeError):
        pass
    raise InputError(
        f"Cannot read the arguments {quote(text)}. Write them as in Python, with only numbers, lists, True, "
        "False, None and text in quotes: \"file.py:make(depth=2, weights='runs/a')\"."
    )


def _is_policy_function(function: Any, keywords: dict[str, Any], is_bare_module_name: bool) -> bool:
    """Whether it takes observations and masks, as a maker of agents does not."""
    signature = inspect.signature(function)

    def takes(*positional: None) -> bool:
        try:
            signature.bind(*positional, **keywords)
        except TypeError:
            return False
        return True

    if is_bare_module_name:  # Here a function of two arguments is played even if they have defaults.
        takes_two = getattr(getattr(function, "__code__", None), "co_argcount", 0) == 2
        return takes_two or (takes(None, None) and not takes())
    names_masks = any("mask" in name for name in signature.parameters)
    return takes(None, None) and not takes() and (names_masks or not takes(None))
