import datetime
import pickle
import threading

import pytest

from holdem_env import Hand, InputError, Tables
from holdem_env.agents import CALL, load
from holdem_env.wrappers import TimedAgent, call_in_time, with_move_clock
from tests.envs.interfaces import KINDS, SINGLE_SEAT, Player, Scripted, finished_hands, make, moves

each_kind = pytest.mark.parametrize("kind", KINDS)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def hang(clock):
    """A function that lets the time run out, and returns only when the test is over."""
    release = threading.Event()

    def hang(*_):
        clock.now += 31
        release.wait()
        return CALL

    yield hang
    release.set()


@each_kind
@pytest.mark.parametrize(
    ("before", "seconds", "made"),
    [
        ({"button": 0}, 30, "raise 1000"),
        ({"button": 0}, 30.5, "fold"),
        ({"button": 1, "moves": ["call"]}, 30.5, "check"),
        ({"button": 1, "moves": ["all-in", "call"]}, 30.5, "show"),
    ],
)
def test_a_late_move_is_a_check_a_fold_or_a_show(kind, clock, before, seconds, made):
    # In push-fold no action checks, so the clock must make a move of its own.
    env = with_move_clock(make(kind, showdown="choose", actions="push-fold"), clock=clock)
    clock.now = 500
    hands, player = finished_hands(env), Player(kind, env, options=before)
    assert not player.info["timed_out"]
    clock.now += seconds
    player.step(0 if made == "show" else 1)
    assert player.info["timed_out"] == (seconds > 30)
    player.finish()
    assert moves(hands[0])[len(before.get("moves", []))] == made


@each_kind
def test_each_turn_has_the_full_time_and_none_is_a_move_not_made(kind, clock):
    player = Player(kind, with_move_clock(make(kind, actions="continuous"), 5, clock))
    for _ in range(2):
        clock.now += 4
        assert not player.step([0.0, 0.0]).info["timed_out"]
    player.step(None)
    assert player.step(None).info["timed_out"]


@each_kind
def test_an_environment_on_the_clock_can_be_pickled(kind, clock):
    player = pickle.loads(pickle.dumps(Player(kind, with_move_clock(make(kind), clock=clock)).step(1)))
    assert not player.finish().info["timed_out"]


@pytest.mark.parametrize("kind", SINGLE_SEAT)
@pytest.mark.parametrize("fault", ["took more than 30 seconds", "ZeroDivisionError", "illegal move"])
def test_an_opponent_cannot_stall_the_table(kind, clock, hang, fault):
    move = {"ZeroDivisionError": lambda *_: 1 / 0, "illegal move": lambda *_: 1}.get(fault, hang)
    env = with_move_clock(make(kind), clock=clock)
    env.unwrapped.set_opponents(Scripted(move))
    hands, player = finished_hands(env), Player(kind, env, options={"button": 0})
    with pytest.warns(UserWarning, match=fault):
        player.step(1)
    assert not player.step(8).info["timed_out"]
    assert moves(hands[0]) == ["call", "check", "check", "raise 980", "fold"]


@pytest.mark.parametrize(("stateful", "second"), [(False, "call"), (True, "fold")])
def test_a_hung_agent_is_asked_again_unless_it_has_memory(clock, hang, stateful, second):
    inner = Scripted(hang)
    inner.stateful = stateful
    agent = TimedAgent(inner, clock=clock)
    with pytest.warns(UserWarning, match="took more"):
        assert agent.strategy(Hand()) == {"fold": 1}
    inner.move = lambda *_: CALL
    assert agent.strategy(Hand()) == {second: 1}
    assert agent.faults == 1 + stateful


def test_an_agent_in_time_keeps_its_strategy():
    assert TimedAgent("random").strategy(Hand()) == pytest.approx(load("random").strategy(Hand()))


def test_a_function_of_your_own_can_be_held_to_the_time(clock, hang):
    assert call_in_time(max, 1, 2, clock=clock) == 2
    with pytest.warns(UserWarning, match="'hang' took more than 30 seconds"):
        assert call_in_time(hang, clock=clock) is None
    with pytest.warns(UserWarning, match="raised ValueError"):
        assert call_in_time(int, "x", clock=clock) is None


def test_the_real_clock_runs_out_too(hang):
    with pytest.warns(UserWarning, match="took more than 0.01 seconds"):
        assert call_in_time(hang, seconds=0.01) is None


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="seconds must be a number"):
        with_move_clock(make("aec"), seconds=0)
    with pytest.raises(InputError, match="clock must be a function"):
        with_move_clock(make("aec"), clock=30)
    with pytest.raises(InputError, match="With Tables, put each agent in a TimedAgent"):
        with_move_clock(Tables(2))
    with pytest.raises(InputError, match="takes a function and then its arguments, not 1"):
        call_in_time(1)
    with pytest.raises(InputError, match="clock must give a number of seconds"):
        call_in_time(int, clock=datetime.datetime.now)
    with pytest.raises(InputError, match="policy takes Views"):
        TimedAgent("random").policy(Hand())
