import copy
import multiprocessing
import pickle
import tracemalloc
import types
import warnings

import numpy as np
import pytest
from gymnasium.spaces import Box

from holdem_env import Hand, IllegalMoveError, InputError, Tables, Views
from holdem_env.agents import ALL_IN, CALL, FOLD
from holdem_env.core.table import TABLE

GAMES = [
    {},
    {"num_players": 6, "observation": "strength", "ante": 2, "showdown": "choose"},
    {"num_players": 3, "episode": "match", "stack": 100, "max_hands": 6, "observation": "tokens"},
    {"num_players": 10, "stack_range": (1, 300), "actions": "continuous", "observation": "planes"},
    {"stack_range": (1, 60), "actions": "exact"},
    {"num_players": 4, "actions": "push-fold", "episode": "match"},
]
each_game = pytest.mark.parametrize("settings", GAMES)


def play_on(tables, steps):
    """A copy of each field of each turn."""
    return [[part.copy() for part in tables.step(tables.sample_actions())] for _ in range(steps)]


def assert_same(turns, others, rows=slice(None)):
    for turn, other in zip(turns, others, strict=True):
        assert all(np.array_equal(part[rows], same) for part, same in zip(turn, other, strict=True))


def started(count, seed=0, **settings):
    tables = Tables(count, **settings)
    tables.reset(seed=seed)
    return tables


@each_game
def test_the_seed_fixes_the_play_at_any_batch_size_and_threads(settings):
    whole = play_on(started(300, **settings), 25)
    assert_same(whole, play_on(started(1, **settings), 25), slice(1))
    assert_same(whole, play_on(started(5, first_table=40, **settings), 25), slice(40, 45))
    assert_same(whole, play_on(started(300, threads=3, **settings), 25))
    assert not np.array_equal(whole[0][0], play_on(started(300, seed=1, **settings), 1)[0][0])


def test_deals_do_not_depend_on_the_moves():
    def deals(action):
        tables, hands = started(1, actions="push-fold"), []
        tables.on_hand_over(hands.append)
        while len(hands) < 6:
            tables.step([action])
        return [(hand.button, hand.hole, hand.record["board"].tolist()) for hand in hands]

    assert deals(0) == deals(1)
    assert [button for button, *_ in deals(0)] == [0, 1] * 3


def test_a_reset_without_a_seed_deals_on():
    tables = started(1)
    first = tables.hand(0).hole
    tables.reset()
    assert tables.hand(0).hole != first
    tables.reset(seed=0)
    assert tables.hand(0).hole == first


@each_game
def test_each_step_is_what_the_hand_does(settings):
    tables = Tables(4, keep_finished=True, **settings)
    turn, game = tables.reset(seed=2), tables.game
    for _ in range(60):
        views, actions, forced = tables.views(), tables.sample_actions(), turn.forced.copy()
        hands = [tables.hand(row) for row in range(4)]
        assert (turn.observation == game.encoder.encode(views)).all()
        assert (turn.action_mask == game.actions.masks(views))[~forced].all()
        if game.actions.is_discrete:
            moves = game.actions.moves(views)[np.arange(4), actions]
        else:
            moves = game.actions.continuous_moves(views, actions)
        turn = tables.step(actions)
        for row, hand in enumerate(hands):
            if not forced[row]:
                hand.play(moves[row])
            after = tables.finished_hand(row) if turn.hand_over[row] else tables.hand(row)
            assert (after.history, after.stacks, after.is_over) == (hand.history, hand.stacks, hand.is_over)
            assert turn.rewards[row] * 20 == pytest.approx(hand.payoffs)
        assert len(tables.finished_views(0)) == turn.hand_over.sum()
        assert not turn.illegal.any()


def test_a_match_carries_stacks_until_it_is_won_or_cut_off():
    tables = started(200, num_players=3, episode="match", stack=200, max_hands=3, keep_finished=True)
    chips, hands, endings = np.full((200, 3), 200.0), np.zeros(200), np.zeros(2)
    for _ in range(60):
        turn = tables.step(tables.sample_actions())
        chips += 20 * turn.rewards
        hands += turn.hand_over
        assert chips[turn.hand_over].ravel() == pytest.approx(tables.finished_views(0).stacks.ravel())
        assert (turn.terminated == (chips.max(axis=1) > 599.5)).all()
        assert (turn.truncated == (hands == 3) & ~turn.terminated).all()
        ended = turn.terminated | turn.truncated
        assert tables.views(ended).new_episode.all()
        chips[ended], hands[ended] = 200, 0
        endings += turn.terminated.sum(), turn.truncated.sum()
    assert endings.all()


@pytest.mark.parametrize("action", [0, 1, 8])
def test_a_hand_that_the_blinds_end_gets_a_forced_step(action):
    tables = Tables(2, stack=10, on_illegal="error", keep_finished=True)
    turn = tables.reset(seed=1)
    assert turn.forced.all()
    assert not turn.rewards.any()
    assert turn.action_mask.tolist() == [[0, 1, 0, 0, 0, 0, 0, 0, 0]] * 2
    turn = tables.step([action] * 2)
    assert turn.hand_over.all()
    assert not turn.illegal.any()
    assert np.abs(turn.rewards).tolist() == [[0.5, 0.5]] * 2
    assert tables.finished_hand(0).history == []


@pytest.mark.parametrize("raises", [62, 63, 64, 127, 150])
def test_a_hand_of_over_64_moves_is_kept_whole(raises):
    tables, heard = started(2, stack=10_000, keep_finished=True), []
    tables.on_hand_over(heard.append)
    for _ in range(2):  # The second hand must not inherit moves from the first.
        for _ in range(raises):
            tables.step([2, 2])
        assert [move.amount for move in tables.hand(1).history] == list(range(40, 40 + 20 * raises, 20))
        before = tables.hand(1).history
        tables.step([0, 0])
        assert tables.finished_hand(1).history[:-1] == heard[-1].history[:-1] == before
        assert tables.hand(1).history == []


def test_sample_actions_is_uniform_over_the_legal_ones():
    counts = np.bincount(started(16_000).sample_actions(), minlength=9)
    assert counts[3] == 0
    assert np.delete(counts, 3) == pytest.approx([2000] * 8, abs=150)


def test_play_takes_moves_of_any_size():
    tables = started(4)
    turn = tables.play([FOLD, CALL, 77, ALL_IN])
    assert turn.hand_over.tolist() == [True, False, False, False]
    assert tables.views().current_bet.tolist() == [20, 20, 77, 1000]


@pytest.mark.parametrize(
    ("on_illegal", "moves"), [("check-fold", ["fold", "check"]), ("nearest", ["raise 40", "check"])]
)
def test_a_masked_action_is_replaced_flagged_and_warned_of_once(on_illegal, moves):
    tables = started(2, on_illegal=on_illegal, keep_finished=True)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        turn = tables.step([3, 1])
        assert turn.illegal.tolist() == [True, False]
        first = (tables.finished_hand if turn.hand_over[0] else tables.hand)(0).history[0]
        assert tables.step([1, 0]).illegal.tolist() == [False, True]
    assert [str(first), str(tables.hand(1).history[1])] == moves
    assert [warning.filename for warning in caught] == [__file__]


@each_game
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda tables: pickle.loads(pickle.dumps(tables))])
def test_a_copy_carries_on_identically(settings, clone):
    tables = started(8, threads=2, keep_finished=True, **settings)
    play_on(tables, 5)
    other = clone(tables)
    assert_same(play_on(tables, 20), play_on(other, 20))
    assert tables.hand(3).history == other.hand(3).history


def test_a_record_is_small_and_memory_does_not_grow():
    assert TABLE.itemsize < 2048
    tables, sizes = started(64, num_players=6), []
    tracemalloc.start()
    for steps in (200, 2000):
        for _ in range(steps):
            tables.step(tables.sample_actions())
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < sizes[0] + 20_000


def test_actions_of_any_integer_type_or_layout():
    for actions in ([1, 1], np.ones(2, np.uint8), np.ones(4, np.int64)[::2], np.broadcast_to(1, 2)):
        assert started(2).step(actions).seat.tolist() == [1, 0]


def test_the_views_of_a_waiting_seat():
    tables = started(2)
    assert tables.views(seat=1).is_due.tolist() == [False, True]
    assert tables.views(0, seat=1).text() == Views.of(tables.hand(0), 1).text()
    assert isinstance(tables.hand(0), Hand)


@pytest.mark.parametrize(
    ("settings", "call", "reason"),
    [
        ({}, lambda t: t.step([1]), r"shape \(2,\), not \(1,\)"),
        ({}, lambda t: t.step(1), r"shape \(2,\), not \(\)"),
        ({}, lambda t: t.step([[1], [1, 2]]), "whole numbers"),
        ({}, lambda t: t.step([1.0, 1.5]), "whole numbers"),
        ({}, lambda t: t.step([True, True]), "whole numbers"),
        ({}, lambda t: t.step(None), "whole numbers, not None"),
        ({}, lambda t: t.step([1, 9]), "9 is outside.*0 to 8"),
        ({}, lambda t: t.step([1, -1]), "-1 is outside"),
        ({}, lambda t: t.step([1, 10**30]), "whole numbers"),
        ({"on_illegal": "error"}, lambda t: t.step([1, 3]), "3 is masked at table 1.*0, 1, 2, 4"),
        ({"actions": "exact", "on_illegal": "error"}, lambda t: t.step([1, 5]), "0, 1, 42 to 1002"),
        ({"actions": "continuous"}, lambda t: t.step([[0, 0], [0, np.nan]]), r"\[0.0, nan\]"),
        ({"actions": "continuous"}, lambda t: t.step([[0, 0], [1.1, 0]]), "from -1 to 1"),
        ({"actions": "continuous"}, lambda t: t.step([0, 0]), r"shape \(2, 2\)"),
        ({}, lambda t: t.play([CALL, 39]), "'raise 39' is not legal at table 1.*raise 40"),
        ({}, lambda t: t.play([CALL, 1001]), "'raise 1001' is not legal"),
        ({}, lambda t: t.play([CALL]), r"shape \(2,\)"),
        ({}, lambda t: t.reset(seed=-1), "seed.*-1"),
        ({}, lambda t: t.hand(2), "from 0 to 1, not 2"),
        ({}, lambda t: t.views([5]), "among 2 tables"),
        ({}, lambda t: t.views(seat=2), "from 0 to 1, not 2"),
        ({}, lambda t: t.finished_views(0), "keep_finished=True"),
        ({"keep_finished": True}, lambda t: t.finished_hand(0), "ended no hand"),
    ],
)
def test_a_bad_call_changes_nothing(settings, call, reason):
    tables = started(2, **settings)
    with pytest.raises(InputError, match=reason):
        call(tables)
    assert_same(play_on(tables, 5), play_on(started(2, **settings), 5))


def test_illegal_moves_have_their_own_error():
    with pytest.raises(IllegalMoveError):
        started(1).play([21])


@pytest.mark.parametrize(
    "call", [lambda t: t.step([1]), lambda t: t.play([CALL]), Tables.sample_actions, Tables.views]
)
def test_a_call_before_reset(call):
    with pytest.raises(InputError, match=r"reset\(\) first"):
        call(Tables(1))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"num_tables": 0}, "num_tables.*not 0"),
        ({"threads": 0}, "threads.*not 0"),
        ({"num_players": 1}, "from 2 to 10, not 1"),
        ({"num_players": 11}, "from 2 to 10, not 11"),
        ({"stack": 0}, "stack.*not 0"),
        ({"stack": 10.5}, "stack.*not 10.5"),
        ({"stack": 10**12 + 1}, "1,000,000,000,000"),
        ({"small_blind": 30}, "must not be more than big_blind"),
        ({"players": 3}, "Did you mean 'num_players'"),
        ({"observation_dtype": "float64"}, "float64.*float32, float16"),
        ({"observation_dtype": np.int8}, "int8.*float32, float16"),
        ({"threads": np.dtype("float16")}, "threads.*not dtype"),
        ({"thread": 3}, "Did you mean 'threads'"),
        ({"episode": "matches"}, "Did you mean 'match'"),
        ({"on_illegal": "raise"}, "check-fold, nearest, error"),
        ({"stack": 100, "stack_range": (1, 2)}, "contradict"),
        ({"stack_range": (200, 100)}, "high end.*not 100"),
        ({"stack_range": 100}, r"\(low, high\)"),
        ({"stack_range": {100, 200}}, r"\(low, high\)"),
        ({"max_hands": 5}, "belongs to episode='match'"),
        ({"actions": "exact", "stack": 10**6}, "100,000 chips.*'continuous'"),
        ({"actions": "exact", "stack": 60_000, "episode": "match"}, "can reach 120,000"),
        ({"actions": "continuous", "bet_sizes": [1]}, "belongs to actions='menu'"),
    ],
)
def test_bad_settings(settings, reason):
    with pytest.raises(InputError, match=reason):
        Tables(**{"num_tables": 1} | settings)


def test_an_empty_batch_of_views_has_a_column_for_each_seat():
    tables = started(2, num_players=3, keep_finished=True)
    for views in (tables.finished_views(0), tables.views(np.zeros(2, bool))):
        assert (views.stacks.shape, views.shown.shape, views.hole.shape) == ((0, 3), (0, 3, 2), (0, 2))


def test_threads_that_share_out_a_large_batch_change_nothing():
    alone, shared = (Tables(9001, num_players=3, threads=threads) for threads in (1, 3))
    alone.reset(seed=0)
    shared.reset(seed=0)
    for _ in range(12):
        turns = (tables.step(tables.sample_actions()) for tables in (alone, shared))
        for one, other in zip(*turns, strict=True):
            np.testing.assert_array_equal(one, other)


def test_helpers_that_linger_or_sleep_between_calls_take_each_call_as_it_is():
    alone, shared = (started(700, threads=threads) for threads in (1, 4))
    calls = [
        lambda tables: tables.step(tables.sample_actions()),
        lambda tables: tables.step(np.ones(700, np.int64)),
        lambda tables: tables.play(np.full(700, CALL)),
        lambda tables: tables.fork(3, slice(100, 600, 7)),
        lambda tables: tables.reset(),
    ]
    rng = np.random.default_rng(0)
    for _ in range(40):
        burst = [calls[index] for index in rng.choice(len(calls), 6, p=[0.6, 0.1, 0.1, 0.1, 0.1])]
        assert_same(*([call(tables) for call in burst][-1:] for tables in (alone, shared)))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="This system cannot fork.")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_goes_on_without_its_parents_helpers():
    expected, shared = play_on(started(700), 5), started(700, threads=2)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_same(expected, play_on(shared, 5)), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("observation", ["vector", "planes", "tokens", "compact"])
def test_a_batch_that_outgrows_the_cache_sees_what_its_views_show(observation):
    variant, count = ("leduc", 33_003) if observation == "compact" else ("no-limit", 3_503)
    tables = started(count, variant=variant, observation=observation, threads=2)
    play_on(tables, 3)
    for batch in (tables, pickle.loads(pickle.dumps(tables))):
        turn = batch.step(batch.sample_actions())
        np.testing.assert_array_equal(turn.observation, batch.game.encoder.encode(batch.views()))


@pytest.mark.parametrize(
    ("count", "settings"),
    [(1, {}), (7001, {"num_players": 6}), (37, {"variant": "leduc", "observation": "compact"})]
    + [(131, {"observation": name, "threads": 2}) for name in ("planes", "tokens", "strength")],
)
def test_float16_observations_are_the_usual_ones_rounded(count, settings):
    whole, half = started(count, **settings), started(count, observation_dtype="float16", **settings)
    rounded = [[turn[0].astype(np.float16), *turn[1:]] for turn in play_on(whole, 6)]
    turns = play_on(half, 6)
    assert_same(rounded, turns)
    assert turns[-1][0].dtype == half.observation_space.dtype == np.float16
    assert turns[-1][0][-1] in half.observation_space


def test_an_amount_beyond_float16_stays_within_the_space():
    tables = Tables(1, stack=10**12, small_blind=1, big_blind=1, observation_dtype=np.float16)
    [observation] = tables.reset(seed=0).observation
    assert observation.max() == 65504
    assert observation in tables.observation_space


def test_float16_is_refused_for_a_users_encoder():
    own = types.SimpleNamespace(name="own", version=1, space=Box(0, 1, (2,)), encode=print)
    with pytest.raises(InputError, match="give the space of the encoder 'own' that dtype"):
        Tables(1, observation=own, observation_dtype="float16")


@pytest.mark.parametrize(
    "settings",
    [
        {"num_players": 5, "stack": [15, 900, 41, 300, 2], "ante": 3, "straddle": 40, "big_blind_ante": 20},
        {"num_players": 3, "episode": "series", "max_hands": 2, "showdown": "muck_losers"},
        {"stack": 8},
        {"variant": "leduc"},
    ],
)
def test_episodes_that_start_as_copies_are_those_that_a_few_tables_deal_in_full(settings):
    assert_same(play_on(started(200, **settings), 40), play_on(started(7, **settings), 40), slice(7))


def test_a_listener_that_comes_after_the_first_steps_hears_of_every_hand():
    tables, hands = started(40), []
    play_on(tables, 2)
    tables.on_hand_over(hands.append)
    turn = tables.step(tables.sample_actions())
    assert (
        [list(hand.payoffs) for hand in hands] == (20 * turn.rewards[turn.hand_over]).round().tolist() != []
    )
