import socket

import pytest

from tests.training.scripts import assert_it_learns, load, need

pytestmark = pytest.mark.filterwarnings("error:A masked action")


@pytest.fixture(scope="module")
def script():
    """The script, where neither it nor its imports can start Ray or open a connection."""
    attempts = []

    def refuse(*args, **kwargs):
        attempts.append(args)  # Ray may swallow the error.
        raise AssertionError("Something tried to start Ray or to reach the network.")

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in [
            (socket.socket, "connect"),
            (socket.socket, "connect_ex"),
            (socket, "getaddrinfo"),
        ]:
            patch.setattr(owner, name, refuse)
        ray = need("ray")
        patch.setattr(ray, "init", refuse)
        yield load("rllib_ppo")
        assert not ray.is_initialized()
    assert not attempts


def test_it_learns(script, capsys, tmp_path):
    assert_it_learns(script, capsys, tmp_path)


def test_the_script_refuses_to_start_ray(script):
    assert script.ray.init is script.refuse_to_start_ray
    with pytest.raises(RuntimeError, match="tried to start Ray"):
        script.refuse_to_start_ray()


def test_each_seat_is_paid_its_own_reward_for_every_hand(script):
    runner, _ = script.build(seed=0)
    hands = []
    for table in runner.env.envs:
        table.unwrapped.env.on_hand_over(hands.append)
    paid = {"player_0": [], "player_1": []}
    for _ in range(3):  # Some hands are cut in two by the end of a call.
        for episode in runner.sample(num_timesteps=100):
            for agent, steps in episode.agent_episodes.items():
                paid[agent] += [20 * reward for reward in steps.get_rewards() if reward]
    # A hand that is over may still wait for its forced step.
    waiting = [table.unwrapped.env for table in runner.env.envs if table.unwrapped.env.agents]
    for seat, agent in enumerate(paid):
        owed = [table.hand.payoffs[seat] for table in waiting if table.hand.is_over]
        assert sorted(paid[agent] + owed) == sorted(
            hand.payoffs[seat] for hand in hands if hand.payoffs[seat]
        )
    assert any(hand.payoffs[hand.button] == -10 for hand in hands), "no hand was won without a turn"
