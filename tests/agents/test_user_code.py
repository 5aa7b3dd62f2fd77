import pickle
import re
import sys
from pathlib import Path

import pytest

from holdem_env import Hand, InputError, agents
from holdem_env.evaluation import exact_exploitability
from holdem_env.support.processes import map_in_workers

AGENT = """
from __future__ import annotations
import dataclasses
import numpy as np
import parts.sizes
from holdem_env import Agent
from model import SIZE

@dataclasses.dataclass
class Bot(Agent):
    extra: int = 0
    label: str = ""

    def policy(self, views):
        from parts.late import LATE
        return np.full(len(views), SIZE + parts.sizes.MORE + LATE + self.extra), None

def make(extra=0, label=""):
    return Bot(extra, label)

def needy(weights, extra=0):
    return Bot(extra)

def policy(observations, masks, action=1):
    return np.eye(masks.shape[1])[[action] * len(masks)]

ready = Bot(5)
"""


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """Two folders whose files have the same names. Their agents raise to 111 and to 222."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for name, unit in ("a", 1), ("b c", 2):
        files = {"agent.py": AGENT, "my-agent.v2.py": AGENT, "model.py": f"SIZE = {100 * unit}"}
        files |= {
            "parts/sizes.py": f"MORE = {10 * unit}",
            "parts/late.py": f"LATE = {unit}",
            "numpy/notes": "",
        }
        for file, text in files.items():
            Path(name, file).parent.mkdir(parents=True, exist_ok=True)
            Path(name, file).write_text(text)


def move_of(agent):
    (move,) = agent.strategy(Hand())
    return move


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("a/agent.py:Bot", "raise 111"),
        ("b c/agent.py:make", "raise 222"),
        ("./a/my-agent.v2.py:ready", "raise 116"),
        ("a/agent.py:Bot(3)", "raise 114"),
        ("a/agent.py:make(extra=-1, label='x.py:y, (z)')", "raise 110"),
        ("a/agent.py:needy('weights.pt', extra=2)", "raise 113"),
        ("a/agent.py:policy", "call"),
        ("a/agent.py:policy(action=0)", "fold"),
    ],
)
def test_an_agent_is_loaded_from_a_file(text, move):
    agent = agents.load(text)
    assert (agent.name, move_of(agent)) == (text, move)
    assert "model" not in sys.modules


def test_arguments_may_be_keywords_and_a_module_takes_them_too(monkeypatch):
    assert move_of(agents.load(Path("a/agent.py:make"), extra=4)) == "raise 115"
    assert agents.load("holdem_env.agents.simple:Random('push-fold')").actions.kind == "push-fold"
    monkeypatch.chdir("b c")
    assert move_of(agents.load("agent.py:Bot(extra=1)", extra=2)) == "raise 224"


def test_agents_from_two_files_of_one_name_reach_a_worker():
    pickled = [pickle.dumps(agents.load(f"{folder}/agent.py:Bot(1)")) for folder in ("a", "b c")]
    moves = map_in_workers(lambda each: list(pickle.loads(each).strategy(Hand())), pickled, 1, "The agent")
    assert list(moves) == [["raise 112"], ["raise 223"]]


def test_a_sibling_that_the_program_has_imported_is_not_run_again():
    Path("a/holdem_env").symlink_to(Path(agents.__file__).parents[1])
    assert type(agents.load("a/agent.py:Bot")).__name__ == "Bot"  # A second `Agent` would be borrowed.


def test_commands_and_exploiters_take_such_a_text(holdem):
    status, printed, _ = holdem("eval", "a/agent.py:Bot(extra=1)", "b c/agent.py:policy", "--hands", 60)
    assert (status, "a/agent.py:Bot(extra=1)" in printed) == (0, True)
    calls = exact_exploitability("a/agent.py:policy(action=1)", variant="kuhn")
    assert calls.bb_per_100 == pytest.approx(exact_exploitability("always-call", variant="kuhn").bb_per_100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a/other.py:Bot", "There is no file at 'a/other.py'"),
        ("a/agent.py", "Add the name of the agent"),
        ("a/agent.py:Bott", "the file defines no 'Bott'"),
        ("a/agent.py:SIZE", "100 is not an agent"),
        ("a/agent.py:needy", "missing 1 required positional argument: 'weights'"),
        ("a/agent.py:make(depth=2)", "unexpected keyword argument 'depth'"),
        ("a/agent.py:ready(1)", "takes no arguments"),
        ("a/agent.py:make(label=runs/a)", "text in quotes"),
        ("a/agent.py:make(print(1))", "Cannot read the arguments"),
        ("a/agent.py:make(1", "Cannot read the arguments"),
        ("a/exits.py:Bot", "SystemExit: 2"),
    ],
)
def test_a_text_that_names_no_agent_is_refused(text, message):
    Path("a/exits.py").write_text("raise SystemExit(2)")
    with pytest.raises(InputError, match=re.escape(message)):
        agents.load(text)


def test_only_code_takes_arguments():
    with pytest.raises(InputError, match="load got 'extra'"):
        agents.load("random", extra=1)
