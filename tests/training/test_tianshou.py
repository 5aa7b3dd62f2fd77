import numpy as np
import pytest

from tests.training.scripts import assert_it_learns, load, need

pytestmark = pytest.mark.filterwarnings("error:A masked action")


@pytest.fixture(scope="module")
def script():
    need("tianshou")
    return load("tianshou_dqn")


def test_it_learns(script, capsys, tmp_path):
    assert_it_learns(script, capsys, tmp_path)


def test_each_turn_is_paid_what_its_own_seat_won(script):
    dqn, seats, collector = script.build(seed=0)
    script.train(dqn, seats, collector, rounds=1)
    buffer = collector.buffer
    turns, indices = buffer.sample(0)
    assert turns.done.sum() == script.HANDS_PER_ROUND
    assert (turns.obs.mask.sum(axis=1) == 1).any(), "no hand was won without a turn"

    ends = np.flatnonzero(turns.done)
    won = turns.rew[ends[np.searchsorted(ends, np.arange(len(turns)))]]
    assert won.all(axis=1).mean() > 0.9
    targets = seats._preprocess_batch(turns, buffer, indices)
    for seat, agent in enumerate(["player_0", "player_1"]):
        assert targets[agent].returns.flatten().tolist() == won[turns.obs.agent_id == agent, seat].tolist()
