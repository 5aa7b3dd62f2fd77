"""Outside programs that speak the ACPC protocol, as agents."""

import copy
import gc
import json
import os
import pickle
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest

from holdem_env import Agent, AgentError, Hand, InputError, PeerError, Rules, agents
from holdem_env.evaluation import Interrupted, evaluate, round_robin
from holdem_env.history import replay
from holdem_env.history.formats.acpc.games import USUAL_GAMES, game_lines
from holdem_env.protocols import programs
from holdem_env.protocols.acpc_dealing import Messages
from tests.protocols.stand_ins import match_states, states_of

BOT = [sys.executable, "-S", str(Path(__file__).with_name("bot.py"))]


def bot(*words, **settings):
    return agents.from_acpc([*BOT, *map(str, words)], **settings)


def running():
    """The processes that this one has started for outside programs."""
    found = []
    for child in psutil.Process().children(recursive=True):
        if child.status() != psutil.STATUS_ZOMBIE and "-S" in child.cmdline():
            found.append(child)
    return found


def have_ended(processes):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            if all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in processes):
                return True
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.01)
    return False


@pytest.fixture(autouse=True)
def _nothing_is_left_running():
    yield
    assert running() == []


class Pairs(Agent):
    """As the style "pairs" of bot.py."""

    def policy(self, views):
        pushes = (views.hole[:, 0] // 4 == views.hole[:, 1] // 4) & (views.max_raise_to > 0)
        return np.where(pushes, agents.ALL_IN, agents.CALL), None


def test_our_messages_are_the_real_dealers(shared):
    text = (shared / "hands/acpc/2p.nolimit.messages.log").read_text()
    hands = list(replay(shared / "hands/acpc/2p.nolimit.log"))[:77]
    for seat in (1, 2):
        messages, theirs = Messages(hands[0].hand.rules), re.findall(rf"^TO {seat} at \S+ (.*)$", text, re.M)
        ours = [
            line for hand in hands for line in states_of(messages, hand.hand, hand.players.index(f"p{seat}"))
        ]
        assert len(theirs) > 500
        assert ours[: len(theirs)] == theirs


def test_only_the_cards_of_a_showdown_are_told():
    hand = Hand(Rules(num_players=3), button=2, hole=["AsAh", "KdKc", "2c7d"], board="3c8d9hJs4s")
    for move in "raise 60", "call", "fold", "raise 940", "call":
        hand.play(move)
    assert match_states([hand], 1) == [
        "MATCHSTATE:1:0::|KdKc|",
        "MATCHSTATE:1:0:r60:|KdKc|",
        "MATCHSTATE:1:0:r60c:|KdKc|",
        "MATCHSTATE:1:0:r60cf/:|KdKc|/3c8d9h",
        "MATCHSTATE:1:0:r60cf/r1000:|KdKc|/3c8d9h",
        "MATCHSTATE:1:0:r60cf/r1000c//:AsAh|KdKc|2c7d/3c8d9h/Js/4s",
    ]
    assert match_states([hand], 0)[-1] == "MATCHSTATE:0:0:r60cf/r1000c//:AsAh||2c7d/3c8d9h/Js/4s"


@pytest.mark.parametrize(
    ("style", "twin", "settings"),
    [
        ("pairs", Pairs(), {}),
        ("pairs", Pairs(), {"num_players": 3, "duplicate": False}),
        ("eager", "always-call", {"episode": "series", "max_hands": 2}),
        ("call", "always-call", {"variant": "limit"}),
        ("call", "always-call", {"variant": "leduc"}),
    ],
    ids=str,
)
def test_a_match_over_loopback_is_the_match_in_process(style, twin, settings, tmp_path):
    payoffs = []
    for agent in bot(style, "--game", "{game}", tables=4), twin:
        record = tmp_path / f"{len(payoffs)}.phhs"
        hero = "always-fold" if "leduc" in str(settings) else Pairs()
        result = evaluate([hero, agent], hands=120, seed=3, record=record, **settings)
        payoffs.append(
            (
                result.agents[1].raw_bb_per_100,
                sorted((h.fields["actions"], h.payoffs) for h in replay(record)),
            )
        )
    assert payoffs[0] == payoffs[1]


class Raiser(Agent):
    """Raises the least that it may, for longer with a higher card. It notes the batches of its turns."""

    def __init__(self):
        self.moves_made = []

    def policy(self, views):
        self.moves_made.append(set(np.count_nonzero(views.history["kind"], axis=1).tolist()))
        raises = (views.current_bet < 6 * views.hole[:, 0]) & (views.min_raise_to > 0)
        return np.where(raises, views.min_raise_to, agents.CALL)[:, None], np.ones((len(views), 1))


class MinRaiser(Agent):
    """As the style "min-raise" of bot.py."""

    stateful = forgets_each_hand = True

    def policy(self, views):
        return np.where(views.min_raise_to > 0, views.min_raise_to, agents.CALL), None


@pytest.mark.filterwarnings("ignore:The program")
def test_luck_is_taken_out_alike_when_tables_are_out_of_step():
    heroes, rivals = (Raiser(), Raiser()), (bot("min-raise", "--game", "{game}", tables=4), MinRaiser())
    outside, inside = (
        evaluate(pair, hands=60, seed=0, estimator="aivat").agents[0]
        for pair in zip(heroes, rivals, strict=True)
    )
    # Only the first 32 moves of a hand get imagined cards, and some batches had turns on both sides of that.
    assert any(min(made) < 32 <= max(made) for made in heroes[0].moves_made)
    assert all(len(made) == 1 for made in heroes[1].moves_made)
    assert (outside.bb_per_100, outside.ci95) == pytest.approx((inside.bb_per_100, inside.ci95))
    assert outside.extra_questions == inside.extra_questions > 0


def test_each_copy_hears_a_whole_match_and_no_deal_twice(tmp_path):
    assert evaluate(["always-fold", bot("pairs", "--log", tmp_path)], hands=100, seed=0).duplicate
    logs = [path.read_bytes().decode() for path in tmp_path.iterdir()]
    assert len(logs) == 2
    for log in logs:
        starts = re.findall(r"MATCHSTATE:(\d):(\d+)::", log)
        assert [int(number) for _, number in starts] == list(range(50))
        assert "".join(position for position, _ in starts) in ("01" * 25, "10" * 25)
        assert log.count(":f:") == 25  # It had no turn in these.
        assert log.count("\r\n") == log.count("\n") == log.count("MATCHSTATE")


@pytest.mark.filterwarnings("ignore:The program")
def test_a_hand_of_over_64_moves_is_told_whole():
    with bot("min-raise", "--game", "{game}") as agent:
        hand = Hand(Rules(stack=2000))
        while not hand.is_over:
            hand.play(agents.choose_move(agent, hand))
    assert (len(hand.history), agent.corrected_moves) == (100, 100)


def test_a_fold_where_a_check_is_free_becomes_a_check():
    hand = Hand()
    hand.play("call")
    with pytest.warns(UserWarning, match="not legal"), bot("fold") as agent:
        assert agent.strategy(hand) == {"check": 1}
    hand = Hand(Rules(num_players=3))
    for move in "call", "call", "check", "fold":
        hand.play(move)
    with pytest.raises(AgentError, match="cannot express"):
        bot("call", "--game", "{game}").strategy(hand)


def test_it_is_an_opponent_at_many_tables_and_in_copies_of_them(tmp_path):
    rewards = []
    for opponent in bot("pairs", "--resets", "yes"), Pairs():
        env = gymnasium.make_vec("holdem_env:Holdem-v0", 3, opponents=opponent)
        env.reset(seed=0)
        env.step([1, 1, 1])
        env.reset()
        env.step([1, 2, 1])
        twin = pickle.loads(pickle.dumps(env))
        for one in env, twin:
            rewards.append([one.step([1, 1, 1])[1].tolist() for _ in range(20)])
            one.close()
        assert running() == []
    assert rewards[0] == rewards[1] == rewards[2] != [[0, 0, 0]] * 20


def test_too_many_tables_are_refused_before_any_copy_starts():
    env = gymnasium.make_vec("holdem_env:Holdem-v0", 1000, opponents=bot("call"))
    with pytest.raises(AgentError, match="more than 64 tables"):
        env.reset(seed=0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_fork_leaves_its_parents_program_alone():
    with bot("call", "--resets", "yes") as agent:
        agent.strategy(Hand())
        before = running()
        if (child := os.fork()) == 0:
            try:
                answer = agent.strategy(Hand())
                agent.close()
                os._exit(answer != {"call": 1})
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert (agent.strategy(Hand()), running()) == ({"call": 1}, before)
        assert copy.deepcopy(agent).strategy(Hand()) == {"call": 1}


@pytest.mark.parametrize(
    ("style", "words"),
    [
        ("die", "ended with exit status 3"),
        ("silent", "sent no message for 2 seconds"),
        ("nonsense", "replied '\\x1b[2Jhello'"),
        ("huge", "line of over 16,384 bytes"),
        ("other-state", "A reply repeats the state"),
        ("sing", ":sing'"),
    ],
)
def test_a_bad_program_ends_the_match_and_finished_hands_are_kept(style, words, tmp_path):
    agent = bot(style, "--after", 40, timeout=2 if style == "silent" else None)
    with pytest.raises(PeerError, match=re.escape(words)) as failure:
        evaluate(["always-fold", agent], seed=0, record=tmp_path / "hands.phhs")
    # Of the last two hands, the one in which always-fold starts is over before the program is asked.
    assert failure.value.result.hands == 80
    assert [hand.status for hand in replay(tmp_path / "hands.phhs")] == ["ok"] * 81


def test_a_program_that_never_connects():
    with pytest.raises(PeerError, match=r"did not connect within 0\.2 seconds"):
        bot("shy", timeout=0.2).strategy(Hand())
    with pytest.raises(PeerError, match="exit status 4 before it connected"):
        agents.from_acpc([sys.executable, "-S", "-c", "raise SystemExit(4)"]).strategy(Hand())


def test_a_program_and_its_children_end_when_it_is_dropped(monkeypatch):
    monkeypatch.setattr(programs, "_GRACE", 0.05)
    agent = bot("stubborn")
    agent.strategy(Hand())
    started = running()
    assert len(started) == 4  # with the watchdog
    del agent
    gc.collect()
    assert have_ended(started)


def test_a_program_ends_after_ctrl_c():
    class Impatient(Agent):
        def policy(self, views):
            if running():
                raise KeyboardInterrupt
            return np.full(len(views), agents.CALL), None

    with pytest.raises(Interrupted) as stop:  # It holds the run's frames, and so the agent.
        evaluate([Impatient(), bot("call")])
    assert (stop.value.result, running()) == (None, [])


@pytest.mark.skipif(os.name != "posix", reason="it needs process groups")
def test_a_program_ends_when_we_are_killed():
    script = "import sys; from holdem_env.protocols.programs import Program; program = Program(); "
    script += "program.start([*sys.argv[1:], '{host}', '{port}'], '', 60); print(flush=True); input()"
    child = "import socket, subprocess, sys; s = socket.create_connection((sys.argv[1], int(sys.argv[2]))); "
    child += "subprocess.run([sys.executable, '-S', '-c', 'import time; time.sleep(600)'])"
    command = [sys.executable, "-c", script, sys.executable, "-S", "-c", child]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        started = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(started) >= 2
    assert have_ended(started)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ante": 5}, "has no ante"),
        ({"showdown": "muck_losers"}, "showdown='show'"),
        ({"stack": [500, 1000]}, "Give all the same"),
        ({"stack_range": (100, 200)}, "with the same stacks"),
        ({"matches": 60}, "with the same stacks"),
        ({"subgame": "river"}, "before the flop"),
    ],
    ids=str,
)
def test_a_game_that_the_acpc_lacks_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        evaluate(["always-fold", bot("call")], **settings)


def test_a_programs_own_game_file_must_be_the_tables(tmp_path):
    rules, path = USUAL_GAMES["holdem.nolimit.2p.reverse_blinds.game"], tmp_path / "its.game"
    path.write_text("\n".join(game_lines(rules)))
    bot("call", "--game", path).check_rules(rules)
    with pytest.raises(InputError, match="has 'stack = 20000 20000', and the table does not"):
        evaluate(["always-call", bot("call", "--game", path)])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("acpc:", "must be a line such as"),
        ("acpc:'./bot", "every quote closed"),
        ("acpc:no-such-program; true", "'no-such-program;' is not found"),
        (f"acpc:{BOT[-1]}", "Put its interpreter first"),
        (f"acpc:timeout=soon {BOT[0]}", "timeout must be a number"),
        (f"acpc:tables=0 {BOT[0]}", "tables must be a whole number"),
    ],
)
def test_a_bad_command_is_refused_at_once(text, words):
    with pytest.raises(InputError, match=words):
        agents.load(text)


def test_a_users_own_module_acpc_still_loads(tmp_path, monkeypatch):
    (tmp_path / "acpc.py").write_text("from holdem_env.agents import load\nmine = load('all-in')")
    monkeypatch.syspath_prepend(tmp_path)
    assert agents.load("acpc:mine").strategy(Hand()) == {"raise 1000": 1}
    del sys.modules["acpc"]


def test_it_plays_in_the_command_and_in_a_league(holdem):
    program = f"acpc:timeout=90 {shlex.join(BOT)} call {{host}} {{port}}"
    status, out, _ = holdem("eval", "always-fold", program, "--hands", 60, "--json")
    assert (status, json.loads(out)["agents"][1]["name"]) == (0, program)
    tables = [
        round_robin(["always-fold", "all-in", last], hands=60, seed=0).cross_table["raw_bb_per_100"]
        for last in (program, "always-call")
    ]
    assert tables[0] == tables[1]
