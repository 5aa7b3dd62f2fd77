import numpy as np
import pytest

import holdem_env
from holdem_env import InputError
from tests.envs.interfaces import finished_hands


def play_at_random(env, rng):
    """Plays an episode. Returns what `last` paid each agent, and how many steps each took."""
    totals, steps = dict.fromkeys(env.agents, 0.0), dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        totals[agent] += reward
        if terminated or truncated:
            assert not observation["action_mask"].any()
            env.step(None)
            continue
        legal = observation["action_mask"].nonzero()[0]
        assert not info["forced"] or (legal.tolist(), steps[agent]) == ([1], 0)
        steps[agent] += 1
        env.step(legal[int(rng.random() * len(legal))])
    return list(totals.values()), list(steps.values())


@pytest.mark.parametrize("players", range(2, 11))
@pytest.mark.parametrize("episode", ["hand", "match"])
def test_rewards_add_up_to_the_change_in_chips_and_everyone_has_a_step(players, episode):
    env = holdem_env.env(
        num_players=players, episode=episode, stack_range=(1, 150), ante=2, showdown="choose"
    )
    hands, rng = finished_hands(env), np.random.default_rng(players)
    for number in range(240):
        hands.clear()
        env.reset(seed=players if number == 0 else None)
        totals, steps = play_at_random(env, rng)
        change = np.subtract(hands[-1].stacks, hands[0].starting_stacks)
        assert np.allclose(np.multiply(totals, 20), change)
        assert change.sum() == 0
        assert min(steps) >= 1
        assert episode == "hand" or np.count_nonzero(hands[-1].stacks) == 1


def test_the_button_rotates_from_hand_to_hand():
    env, buttons = holdem_env.env(num_players=3), []
    for seed in (0, None, None, None, 0):
        env.reset(seed)
        buttons.append(env.hand.button)
    assert buttons == [0, 1, 2, 0, 0]


def test_only_the_seat_that_is_due_has_a_mask():
    env = holdem_env.parallel_env(num_players=3)
    observations, infos = env.reset(seed=0, options={"button": 1})
    assert [bool(seen["action_mask"].any()) for seen in observations.values()] == [False, True, False]
    assert [info["due"] for info in infos.values()] == [False, True, False]
    env.step({"player_0": 8, "player_1": 1, "player_2": None})
    assert env.hand.bets == [20, 20, 10]


def test_what_is_returned_is_the_callers_own():
    env = holdem_env.env()
    env.reset(seed=0)
    first = env.last()[0]
    kept = {key: array.copy() for key, array in first.items()}
    env.step(2)
    env.last()
    assert all((first[key] == kept[key]).all() for key in kept)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"player_1": 1}, "one for player_0, who is due"),
        ([1, 1], "must be a dict"),
        ({"player_0": 1, "player1": 1}, "Did you mean 'player_1'"),
        ({"player_0": 1, "player_1": 99}, "99 is outside the space"),
    ],
)
def test_bad_parallel_actions_change_nothing(actions, message):
    env = holdem_env.parallel_env()
    env.reset(seed=0)
    with pytest.raises(InputError, match=message):
        env.step(actions)
    assert env.hand.history == []


@pytest.mark.parametrize("make", [holdem_env.env, holdem_env.parallel_env])
def test_the_state_holds_every_hole_card_and_no_card_to_come(make):
    def state(hole, board):
        env = make()
        env.reset(options={"hole": ["AsAh", hole], "board": board, "moves": ["call", "check"]})
        return env.state().tolist()

    assert state("KdKc", "2c7d9hJs3s") == state("KdKc", "2c7d9h4d5d")
    assert state("KdKc", "2c7d9hJs3s") != state("QdQc", "2c7d9hJs3s")


def test_showing_or_mucking_is_a_masked_action():
    env = holdem_env.env(showdown="choose")
    env.reset(options={"hole": ["AsAh", "KdKc"], "board": "2c7d9hJs3s", "moves": ["all-in", "call"]})
    assert env.last()[0]["action_mask"].tolist() == [1, 1, 0, 0, 0, 0, 0, 0, 0]
    env.step(1)
    env.step(0)  # The aces are mucked.
    assert env.rewards == {"player_0": -50, "player_1": 50}


def test_a_listener_that_fails_stops_the_episode():
    env = holdem_env.env()
    env.on_hand_over(lambda hand: 1 / 0)
    env.reset(seed=0)
    with pytest.raises(ZeroDivisionError):
        env.step(0)
    with pytest.raises(InputError, match=r"reset\(\)"):
        env.step(1)


def test_nothing_can_be_looked_at_before_reset():
    env = holdem_env.env(render_mode="ansi")
    for look in (env.last, env.state, env.render, lambda: env.hand, lambda: env.observe("player_0")):
        with pytest.raises(InputError, match=r"reset\(\)"):
            look()
