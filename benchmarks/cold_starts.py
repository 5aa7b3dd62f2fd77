"""Each command's first run, with no kernel compiled yet, against the same command of release 0.1.0.

The work is so little that the time goes to compiling. It is processor time, of one run each.
"""

import os
import tempfile
from pathlib import Path

from benchmarks.harness import Row
from benchmarks.versions import RELEASED, RELEASED_AGENT, ROOT, run_python, unpack_release

HAND = """
variant = 'NT'
antes = [0, 0]
blinds_or_straddles = [1, 2]
min_bet = 2
starting_stacks = [200, 200]
actions = ['d dh p1 7c2h', 'd dh p2 AsKd', 'p2 cbr 6', 'p1 f']
"""
COMMANDS = (
    "equity AsAh KdKc",
    "replay {scratch}/hand.phh",
    "play {agent} --hands 2 --pace 0 --seed 0",
    "eval {agent} random --hands 200 --seed 0",
    "exploit {agent} --hands 200 --seed 0",
    "train --decisions 1000 --hands 0 --seed 0 --out {scratch}/run",
)
PROGRAMS = {
    "the AEC environment": "env = holdem_env.env(); env.reset(seed=0); env.last(); env.step(1)",
    "Tables": "tables = holdem_env.Tables(64); tables.reset(seed=0); tables.step(tables.sample_actions())",
}


def _seconds(folder: Path, agent: str, arguments: list[str]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "hand.phh").write_text(HAND, "utf-8")
        arguments = [argument.format(agent=agent, scratch=scratch) for argument in arguments]
        before = os.times()
        run_python(folder, *arguments, typed="call\n" * 20, NUMBA_CACHE_DIR=f"{scratch}/kernels")
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def _row(what: str, *arguments: str) -> Row:
    ours, theirs = (
        _seconds(ROOT, "heads-up-v1", [*arguments]),
        _seconds(RELEASED, RELEASED_AGENT, [*arguments]),
    )
    return Row(f"a cold start of {what}", "release 0.1.0", "s", ours, theirs, at_most=1)


def measure() -> list[Row]:
    if not unpack_release():
        return []
    for folder in (ROOT, RELEASED):  # As pip does when it installs.
        run_python(folder, "-m", "compileall", "-q", str(folder / "holdem_env"))
    rows = [_row(what, "-c", f"import holdem_env; {program}") for what, program in PROGRAMS.items()]
    return rows + [
        _row(f"`holdem {line.split()[0]}`", "-m", "holdem_env", *line.split()) for line in COMMANDS
    ]
