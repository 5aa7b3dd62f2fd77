import io
import itertools
import json
import random
import shutil
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from holdem_env import AgentError, InputError
from holdem_env.agents import Population, from_text, styled
from holdem_env.evaluation import evaluate, round_robin
from holdem_env.wrappers import TimedAgent

SAMPLE = Path(__file__).parents[2] / "samples" / "journal-v1.jsonl"
pytestmark = pytest.mark.filterwarnings("ignore:The agent .* replaced")

# It logs each call as it starts, and dies without warning in the call that `fatal` names.
MODEL = """
import itertools, os, signal, zlib
from holdem_env.agents import from_text

def make():
    numbers, fatal = itertools.count(1), int(open("fatal").read())

    def ask(prompt):
        with open("started", "a") as log:
            log.write("x")
        if next(numbers) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)
        return ["Call.", "I call", "min-raise", "Hm."][zlib.crc32(prompt.encode()) % 4]

    return from_text(ask, concurrency=4, journal="calls.jsonl")
"""


def steady(prompt):
    return ["Call.", "I call", "min-raise", "Hm."][zlib.crc32(prompt.encode()) % 4]


def failing_at(call, ask=steady):
    numbers = itertools.count(1)
    return lambda prompt: 1 / 0 if next(numbers) == call else ask(prompt)


def replies_in(journal):
    return [entry for entry in map(json.loads, journal.read_text().splitlines()) if "reply" in entry]


def test_a_killed_command_resumes_to_the_figures_of_an_unbroken_one(tmp_path, monkeypatch, holdem):
    (tmp_path / "killed_model.py").write_text(MODEL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    command = ["eval", "killed_model:make", "random", "--hands", "120", "--json", "--record"]
    journal, record, fatal = Path("calls.jsonl"), Path("hands.phhs"), Path("fatal")

    fatal.write_text("0")
    unbroken = holdem(*command, "unbroken.phhs", "--seed", 5)[1]
    calls = len(replies_in(journal))
    journal.unlink(), Path("started").unlink()

    # The first kill comes before any hand is recorded, and the second after some are.
    # From the second start on, the seed is left to the journal.
    rng = random.Random(0)
    for share, flags in (rng.uniform(0.1, 0.3), ["--seed", "5"]), (rng.uniform(0.8, 0.95), []):
        fatal.write_text(str(int(share * calls) - (len(replies_in(journal)) if journal.exists() else 0)))
        process = subprocess.run([sys.executable, "-m", "holdem_env", *command, record, *flags], check=False)
        assert process.returncode == -signal.SIGKILL
    assert 0 < record.stat().st_size < Path("unbroken.phhs").stat().st_size

    fatal.write_text("0")
    status, resumed, remarks = holdem(*command, record)
    assert (status, resumed) == (0, unbroken)
    assert "Resuming with" in remarks
    assert record.read_bytes() == Path("unbroken.phhs").read_bytes()
    assert len(replies_in(journal)) == calls
    assert calls < len(Path("started").read_text()) <= calls + 2 * 4  # Only calls in flight are lost.


def test_the_same_prompt_in_two_hands_is_two_calls(tmp_path):
    rng, journal = random.Random(0), tmp_path / "calls.jsonl"
    model = from_text(lambda _: rng.choice(["call", "fold"]), journal=journal)
    first = evaluate([model, model], hands=60, variant="kuhn")
    assert model.calls == sum(agent.decisions for agent in first.agents)
    assert len({(entry["prompt"], entry["reply"]) for entry in replies_in(journal)}) < model.calls / 2
    again = from_text(failing_at(1), journal=journal)
    assert evaluate([again, again], hands=60, variant="kuhn") == first


def test_two_models_may_share_a_journal_in_a_round_robin(tmp_path):
    def run(ask):
        models = [from_text(ask, journal=tmp_path / "calls.jsonl") for _ in range(2)]
        return round_robin([*models, "random"], hands=60, variant="kuhn", record=tmp_path / "hands.phhs")

    rng = random.Random(0)
    first, hands = run(lambda _: rng.choice(["call", "fold"])), (tmp_path / "hands.phhs").read_text()
    assert run(failing_at(1)) == first
    assert (tmp_path / "hands.phhs").read_text() == hands


@pytest.mark.parametrize("cut", [1, 40, None])
def test_torn_ends_are_mended_and_earlier_hands_are_left(tmp_path, cut):
    def run(model, record):
        return evaluate([model, "random"], hands=80, seed=3, variant="kuhn", record=record)

    journal, record, whole = (tmp_path / name for name in ("calls.jsonl", "hands.phhs", "whole.phhs"))
    run(from_text(steady), record), shutil.copy(record, whole)
    expected = run(counted := from_text(steady), whole)
    model = from_text(failing_at(counted.calls - 3), journal=journal)
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        run(model, record)
    hands = record.read_bytes()
    record.write_bytes(hands[:-cut] if cut else hands[: hands.rindex(b"\n[") + 3])
    journal.write_bytes(journal.read_bytes()[: -(cut or 2)])

    assert run(model, record) == expected
    assert record.read_bytes() == whole.read_bytes()
    assert len(replies_in(journal)) == counted.calls
    assert model.calls == counted.calls + (cut != 1)  # A line that lacks only its end is whole.


def test_a_record_that_goes_on_with_other_hands_is_left_alone(tmp_path):
    record, model = tmp_path / "hands.phhs", from_text(steady, journal=tmp_path / "calls.jsonl")
    evaluate([model, "random"], hands=64, variant="kuhn", record=record)
    evaluate(["random", "random"], hands=60, variant="kuhn", record=record)
    before = record.read_bytes()
    with pytest.raises(InputError, match="Record to a new file"):
        evaluate([model, "random"], hands=80, variant="kuhn", record=record)
    assert record.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, None),
        ({"seed": 2}, "seed=1, and this one has 2"),
        ({"variant": "leduc"}, "variant='kuhn', and this one has 'leduc'"),
        ({"stack": 50}, "stack="),
        ({"duplicate": False}, "duplicate=True"),
        ({"opponent": "always-call"}, "'always-fold'.*'always-call'"),
        ({"name": "another"}, "'another'"),
    ],
)
def test_the_sample_resumes_its_own_run_and_no_other(tmp_path, change, message):
    journal, change = Path(shutil.copy(SAMPLE, tmp_path)), {"variant": "kuhn", **change}
    players = [from_text(failing_at(1), journal=journal, name=change.pop("name", None))]
    players.append(change.pop("opponent", "always-fold"))
    if message:
        with pytest.raises(InputError, match=f"is of another run: it has .*{message}"):
            evaluate(players, hands=60, **change)
    else:
        result = evaluate(players, hands=60, **change)
        assert (result.seed, result.agents[0].raw_bb_per_100) == (1, 100)
    assert journal.read_bytes() == SAMPLE.read_bytes()


def test_a_run_that_got_no_reply_leaves_the_journal_free_and_no_error_in_it(tmp_path):
    def refused(prompt):
        raise PermissionError("wrong key sk-123")

    journal = tmp_path / "new" / "calls.jsonl"
    with pytest.raises(AgentError):
        evaluate([from_text(refused, journal=journal), "random"], seed=1)
    assert journal.read_text() == ""


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "my notes", "not a journal"),
        (lambda text: '{"prompt": 1}\n', "not a journal"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "Upgrade"),
        (lambda text: text.replace('"reply"', '"rep', 1), "Line 3 .* is damaged"),
        (lambda text: text + "[1]\n", "is damaged"),
    ],
)
def test_other_files_are_refused_and_left(tmp_path, damage, message):
    (journal := tmp_path / "calls.jsonl").write_text(text := damage(SAMPLE.read_text()))
    with pytest.raises(InputError, match=message):
        from_text(steady, journal=journal)
    assert journal.read_text() == text
    with pytest.raises(InputError, match="Cannot open the journal"):
        from_text(steady, journal=tmp_path)


@pytest.mark.parametrize("seat", [lambda one, _: TimedAgent(one), lambda *two: Population([*two, styled()])])
def test_a_model_inside_another_agent_is_marked_and_resumes(seat, tmp_path):
    journal, record = tmp_path / "calls.jsonl", tmp_path / "hands.phhs"

    def run(seed):
        models = [from_text(ask, journal=journal, retries=0) for ask in (lambda _: "Hm.", lambda _: "call")]
        result = evaluate([seat(*models), "all-in"], hands=60, seed=seed, record=record)
        return result, models[0].replaced_moves, sum(model.calls for model in models)

    result, replaced, _ = run(0)
    hands = record.read_text()
    assert result.agents[0].illegal_moves == hands.count(" f # replaced: replied 'Hm.'") == replaced > 0
    assert run(None) == (result, replaced, 0)
    assert record.read_text() == hands
    with pytest.raises(InputError, match="it has seed=0"):
        run(1)


@pytest.mark.parametrize("measure", [evaluate, round_robin])
def test_a_journal_is_held_by_one_run_at_a_time(measure, tmp_path):
    def run(ask):
        return measure([from_text(ask, journal=tmp_path / "calls.jsonl"), "all-in"], hands=60, seed=0)

    with pytest.raises(AgentError, match="Another run is using the journal"):
        run(lambda _: run(steady))
    assert run(steady).hands == 60


def test_a_key_among_an_agents_arguments_is_in_no_file(tmp_path, monkeypatch, holdem):
    monkeypatch.chdir(tmp_path)
    Path("keyed.py").write_text(
        "from holdem_env.agents import from_text\n"
        "def make(api_key): return from_text(lambda _: 'call', journal='out/calls.jsonl')"
    )
    Path("out").mkdir()
    files = "--report", "out/report.html", "--record", "out/hands.phhs", "--csv", "out/result.csv"
    status, printed, _ = holdem("eval", "keyed.py:make(api_key='sk-123')", "random", "--hands", 60, *files)
    assert status == 0
    assert "api_key=***" in printed
    assert [b"sk-123" in file.read_bytes() for file in Path("out").iterdir()] == [False] * 4


@pytest.mark.parametrize(
    "command",
    [
        ["exploit", "--method", "exact", "--report", "out.html"],
        ["exploit", "random", "--method", "exact", "--csv", "out.csv", "--json"],
        ["play", "--hands", "1", "--pace", "0", "--save", "out.phhs"],
    ],
    ids=" ".join,
)
def test_no_other_command_shows_a_key(command, tmp_path, monkeypatch, holdem):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO("call\n" * 3))
    Path("keyed.py").write_text(
        "from holdem_env.agents.simple import AlwaysCall\n"
        "class Bot(AlwaysCall):\n    def __init__(self, key): pass"
    )
    status, out, err = holdem(*command, "keyed.py:Bot(key='sk-123')", "--variant", "kuhn")
    written = next(Path().glob("out.*")).read_text()
    assert (status, "key=***" in written, "sk-123" in out + err + written) == (0, True, False)
