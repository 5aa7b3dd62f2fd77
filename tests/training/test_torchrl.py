import pytest

from tests.training.scripts import assert_it_learns, load, need

pytestmark = pytest.mark.filterwarnings("error:A masked action", "ignore:PettingZoo in TorchRL is tested")


@pytest.fixture(scope="module")
def script():
    need("torchrl")
    return load("torchrl_ppo")


def test_it_learns(script, capsys, tmp_path):
    assert_it_learns(script, capsys, tmp_path)


def test_each_turn_is_paid_what_its_own_seat_won(script):
    env, actor, _ = script.build(seed=0)
    hands, forced = [], 0
    env.on_hand_over(hands.append)
    for _ in range(30):
        turns = script.play(env, actor, hands=1)["agents"]
        hand = hands.pop()
        first, second = (hand.payoffs[seat] / 20 for seat in (hand.button, 1 - hand.button))
        assert turns["target"][:2, 0].tolist() == [first, second]
        assert turns["action_mask"].gather(1, turns["action"][:, None]).all()
        forced += int(turns["info", "forced"].sum())
    assert forced, "no hand was won without a turn"
