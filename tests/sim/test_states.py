import pickle

import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Tables, Views
from tests.envs.interfaces import moves
from tests.history.hands import BOARD, replayed


def started(count, **settings):
    tables = Tables(count, **settings)
    tables.reset(0)
    return tables


def test_a_walk_of_kuhn_gives_the_value_of_uniform_play():
    deals = [[one, other] for one in ("Jc", "Qc", "Kc") for other in ("Jc", "Qc", "Kc") if one != other]
    tables = started(6, variant="kuhn", observation="compact")
    tables.load([Hand(Rules(variant="kuhn"), button=1, hole=hole) for hole in deals])
    states, reach, value, seen = tables.save(), np.full(6, 1 / 6), 0, set()
    while len(states):
        value += reach @ states.rewards[:, 0]
        seen |= {row.tobytes() for row in states.observation[~states.hand_over]}
        following, parent, _ = states.expand()
        states, reach = following, reach[parent] / states.action_mask.sum(axis=1)[parent]
    assert (value, len(seen)) == (pytest.approx(0.125), 12)


@pytest.mark.parametrize(
    "settings", [{"num_players": 3, "showdown": "choose"}, {"subgame": "turn"}, {"stack_range": (5, 40)}]
)
def test_branches_are_the_hands_that_the_actions_make(settings):
    tables, rng = started(8, **settings), np.random.default_rng(0)
    states, game = tables.save(), tables.game
    while len(states):
        following, parent, action = states.expand()
        menus = game.actions.moves(states.views())
        assert len(following) == np.count_nonzero(menus)
        picks = rng.permutation(len(following))[:20]
        for row in picks:
            hand = states.hand(parent[row])
            hand.play(menus[parent[row], action[row]])
            assert (moves(hand), hand.is_over) == (moves(following.hand(row)), following.hand_over[row])
            if hand.is_over:
                assert (following.rewards[row] * 20).round().tolist() == hand.payoffs
            else:
                np.testing.assert_array_equal(
                    following.observation[row], game.encoder.encode(Views.of(hand))[0]
                )
        states = following[picks]


def test_restored_tables_play_on_as_they_did():
    tables = started(
        16, num_players=3, episode="match", blind_levels=[(10, 20, 0), (50, 100, 0)], hands_per_level=2
    )
    saved = pickle.loads(pickle.dumps(tables.save()))
    first = [tables.step([1] * 16).observation.copy() for _ in range(60)]
    np.testing.assert_array_equal(tables.load(saved).observation, saved.observation)
    np.testing.assert_array_equal([tables.step([1] * 16).observation.copy() for _ in range(60)], first)


def test_forks_share_a_hand_and_then_part():
    tables = started(4)
    last = tables.hand(3).hole
    tables.fork(0, slice(0, 3))
    assert [tables.hand(row).hole for row in range(4)] == [tables.hand(0).hole] * 3 + [last]
    tables.step([0] * 4)
    assert len({tuple(tables.hand(row).hole) for row in range(4)}) == 4


def test_a_long_hand_keeps_all_its_moves():
    hand, tables = Hand(Rules(stack=10**5), seed=0), started(2, stack=10**5)
    for _ in range(100):
        hand.play(hand.min_raise_to)
    tables.load(hand, [1])
    states = tables.save([1, 1])
    for _ in range(40):
        states = states.step([2, 2])
        hand.play(hand.min_raise_to)
    tables.load(states[1])
    assert moves(tables.hand(0)) == moves(hand)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda tables: tables.load(started(2, variant="limit").save()),
            "variant='limit' where these tables",
        ),
        (lambda tables: tables.load(Hand(Rules(num_players=3))), "num_players=3"),
        (lambda tables: tables.load(started(3).save()), "3 states do not fit 2 tables"),
        (lambda tables: tables.load("AsKd"), "not 'AsKd'"),
        (lambda tables: tables.fork(7), "rows must pick among 2"),
        (lambda tables: tables.save().step([3, 3]), "action 3 is masked"),
        (lambda tables: tables.save().expand([True]), r"shape of the masks, \(2, 9\)"),
        (lambda _: started(2, actions="continuous").expand(), "cannot be listed"),
    ],
)
def test_bad_input_changes_no_table(call, message):
    tables = started(2)
    with pytest.raises(InputError, match=message):
        call(tables)
    assert tables.records.tobytes() == started(2).records.tobytes()


def test_what_a_user_keeps_of_a_walk_outlives_its_states():
    tables = started(256)
    kept, states = tables.save().observation[5:], tables.save()
    expected, hand = kept.copy(), moves(states.hand(7))
    for _ in range(3):
        assert tables.save().step([1] * 256).observation.any()
    np.testing.assert_array_equal(kept, expected)
    np.testing.assert_array_equal(states.observation[5:], expected)
    assert moves(states.hand(7)) == hand


def test_a_replayed_hand_is_loaded_unless_it_waits_at_its_showdown():
    result = replayed(f"p2 cbr 1000, p1 cc, p1 sm AsAh, p2 sm KdKc, {BOARD}", hole="AsAh KdKc")
    *_, facing, waiting = (step.hand for step in list(result.steps())[:5])
    tables = started(1)
    tables.load(facing)
    assert tables.step([1]).rewards.tolist() == [[50, -50]]
    with pytest.raises(InputError, match="nobody is due"):
        tables.load(waiting)
