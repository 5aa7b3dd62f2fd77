import numpy as np
import pytest

import holdem_env
from holdem_env import Collector, InputError, Tables


def by_pettingzoo(settings, episodes):
    """The transitions of each seat, from the rewards that `last` adds up."""
    env, rng, actions, found = holdem_env.env(**settings), np.random.default_rng(0), [], []
    for episode in range(episodes):
        env.reset(seed=None if episode else 0)
        waiting, owed = {}, dict.fromkeys(env.agents, 0.0)
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, info = env.last()
            owed[agent] += reward
            if info["forced"] and not (terminated or truncated):
                env.step(1)
                continue
            if agent in waiting:
                found.append(
                    (
                        int(agent[-1]),
                        *waiting.pop(agent),
                        round(owed[agent], 6),
                        seen["observation"].tobytes(),
                        terminated,
                        truncated,
                    )
                )
            if terminated or truncated:
                env.step(None)
                continue
            actions.append(int(rng.choice(np.flatnonzero(seen["action_mask"]))))
            waiting[agent], owed[agent] = (seen["observation"].tobytes(), actions[-1], len(actions) - 1), 0.0
            env.step(actions[-1])
    return actions, found


@pytest.mark.parametrize(
    "settings",
    [{"num_players": 4}, {"variant": "leduc"}, {"num_players": 3, "episode": "series", "max_hands": 3}],
)
def test_transitions_are_those_that_pettingzoo_s_loop_gives(settings):
    actions, expected = by_pettingzoo(settings, 30)
    collector, found = Collector(Tables(1, **settings)), []
    collector.reset(0)
    for number, action in enumerate(actions):
        done = collector.step([action], number=[number])
        for row, seat in enumerate(done.seat):
            decision = done.observation[row].tobytes(), done.action[row], done.extras["number"][row]
            outcome = round(done.reward[row], 6), done.next_observation[row].tobytes()
            found.append((seat, *decision, *outcome, done.terminated[row], done.truncated[row]))
    assert len(found) == len(actions)
    assert sorted(found) == sorted(expected)


def test_a_step_that_the_blinds_force_is_no_decision():
    collector = Collector(Tables(4, stack=10))
    assert collector.reset(0).forced.all()
    assert [len(collector.step([1] * 4).reward) for _ in range(3)] == [0, 0, 0]


def test_extras_that_do_not_fit():
    collector = Collector(Tables(2))
    collector.reset(0)
    with pytest.raises(InputError, match="value must have a row for each of 2 tables"):
        collector.step([1, 1], value=0.5)
    collector.step([1, 1], value=[0.5, 0.5])
    with pytest.raises(InputError, match="same extras at every step"):
        collector.step([1, 1])
