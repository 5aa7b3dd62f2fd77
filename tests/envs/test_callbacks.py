"""What a user's own code finds when an environment calls it in mid-step."""

import copy

import numpy as np
import pytest
from gymnasium import spaces

import holdem_env
from holdem_env import InputError, OutOfOrderError, agents
from holdem_env.wrappers import with_move_clock
from tests.envs.interfaces import KINDS, SINGLE_SEAT, Player, Scripted, make
from tests.envs.test_memory_safety import from_read_only_buffers


class Constant:
    name, version, space = "constant", 1, spaces.Box(0, 1, (1,))
    value = 0

    def encode(self, views):
        return np.full((len(views), 1), self.value, np.float32)


def hand_of(env):
    hand = env.unwrapped.hand
    return hand(0) if callable(hand) else hand


@pytest.mark.parametrize("kind", SINGLE_SEAT)
def test_a_timed_opponent_may_look_at_the_table(kind):
    opponent = Scripted(lambda views, i: 2 * hand_of(env).pot)
    env = with_move_clock(make(kind, opponent), seconds=5)
    Player(kind, env, options={"button": 1})
    assert [str(move) for move in hand_of(env).history] == ["raise 60"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_listener_in_a_match_finds_the_table_at_the_hand_that_ended(kind):
    env, seen = make(kind, episode="match"), []
    env.unwrapped.on_hand_over(lambda hand: seen.append(hand_of(env).payoffs))
    Player(kind, env, options={"button": 0}).step(0)
    assert seen == [[-10, 10]]
    assert not hand_of(env).is_over


def test_an_encoder_that_does_not_fit_fails_every_first_reset():
    encoder = Constant()
    encoder.value = 5
    env = holdem_env.env(observation=encoder)
    for _ in range(2):
        with pytest.raises(InputError, match="does not fit its space"):
            env.reset()
    with pytest.raises(OutOfOrderError):
        next(env.agent_iter())


@pytest.mark.parametrize("kind", KINDS[1:])
def test_an_encoder_that_fails_after_unpickling_from_read_only_buffers(kind):
    encoder = Constant()
    (player, encoder), _ = from_read_only_buffers((Player(kind, make(kind, observation=encoder)), encoder))
    encoder.value = 5
    with pytest.raises(InputError, match="does not fit its space"):
        player.step(1)
    assert not hand_of(player.env).history


def test_a_method_that_is_replaced_on_a_built_in_opponent_is_called():
    network, styled = copy.copy(agents.load("heads-up-v1")), agents.load("tight-aggressive")
    network.logits = lambda observations: np.float32([[0] * 8 + [99]])
    env = make("single", network)
    env.reset(seed=0, options={"button": 1})
    assert str(hand_of(env).history[0]) == "raise 1000"

    env = make("single", styled)
    env.reset(seed=0, options={"button": 1})
    styled.policy = lambda views: (np.array([77]), None)
    env.reset(seed=0, options={"button": 1})
    assert str(hand_of(env).history[0]) == "raise 77"
