"""Names an outside program as an agent. The network code is imported only once there is one."""

import importlib.util
import os
import re
from collections.abc import Sequence
from typing import Any

from holdem_env.agents.base import Agent

_PROGRAM = re.compile(r"acpc:\s*((?:(?:timeout|tables)=\S*\s+)*)(.*)", re.DOTALL)


def from_acpc(command: str | Sequence[Any], *, timeout: float | None = None, tables: int = 1) -> Agent:
    """Makes an agent of a program that speaks the ACPC protocol.

    The program is started when its first hand is dealt, and connects to us on loopback. It is ended, with its
    children, when the evaluation ends, the environment is closed or the agent is dropped.

    Args:
        command: The command line, or a list of its words. No shell reads it. In it, "{host}" and "{port}"
            stand for the address to connect to, and "{game}" for a game file with the table's rules. Without
            "{port}", the host and the port are added at the end.
        timeout: The seconds that it may take to connect, and for each move; 60 by default.
        tables: How many tables an evaluation may play at once, and it plays at least one for each seat. Each
            needs a copy of the program. An environment may have this many tables, or 64 if that is more.

    Returns:
        The agent. It has a method `close`, and can be used in `with`. Its `corrected_moves` counts the
        illegal replies, each of which became the nearest raise or a call.

    Raises:
        InputError: There is no such program, or an argument cannot be used.
    """
    from holdem_env.agents.acpc_program import AcpcProgram

    return AcpcProgram(command, timeout, tables)


def names_program(source: Any) -> bool:
    """Whether this is "acpc:COMMAND", and neither a file nor a name in a user's own module `acpc`."""
    if not (isinstance(source, str) and source.startswith("acpc:")) or os.path.exists(source):
        return False
    has_module = any(map(os.path.isfile, ("acpc.py", "acpc/__init__.py"))) or importlib.util.find_spec("acpc")
    return not (has_module and re.fullmatch(r"acpc:[^\W\d][\w.]*(\(.*\))?", source))


def named_program(text: str) -> Agent:
    """The agent of a text such as "acpc:timeout=600 ./bot {host} {port}"."""
    match = _PROGRAM.fullmatch(text)
    assert match
    settings: dict[str, Any] = {
        name: float(value) if re.fullmatch(r"[0-9]+\.?[0-9]*", value) else value
        for name, value in re.findall(r"(\w+)=(\S*)", match[1])
    }
    agent = from_acpc(match[2], **settings)
    agent.name = text
    return agent
