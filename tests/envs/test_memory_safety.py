"""Kernels never trust memory that was handed out. Each of these once crashed the interpreter."""

import pickle
import threading

import numpy as np
import pytest

import holdem_env
from holdem_env import Hand, InputError, Tables, Views, agents
from holdem_env.encoding import Actions, get_encoder
from tests.envs.interfaces import KINDS, Player, make


def test_two_threads_take_turns_at_one_batch():
    shared, alone = Tables(512, num_players=6), Tables(512, num_players=6)
    shared.reset(0), alone.reset(0)
    calls = np.ones(512, int)
    threads = [threading.Thread(target=lambda: [shared.step(calls) for _ in range(200)]) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for _ in range(400):
        alone.step(calls)
    assert shared.records.tobytes() == alone.records.tobytes()


def from_read_only_buffers(thing):
    buffers = []
    data = pickle.dumps(thing, protocol=5, buffer_callback=buffers.append)
    frozen = [bytes(buffer.raw()) for buffer in buffers]
    before = [bytearray(buffer) for buffer in frozen]
    return pickle.loads(data, buffers=frozen), lambda: frozen == before


@pytest.mark.parametrize("kind", KINDS)
def test_an_environment_unpickled_from_read_only_buffers_plays_on(kind):
    player = Player(kind, make(kind, "tight-aggressive", episode="match", max_hands=5))
    copy, is_untouched = from_read_only_buffers(player)
    assert copy.finish().total == player.finish().total
    assert is_untouched()


def test_tables_and_views_unpickled_from_read_only_buffers():
    tables = Tables(8)
    tables.reset(0)
    (copy, views), is_untouched = from_read_only_buffers((tables, tables.views()))
    np.testing.assert_array_equal(get_encoder().encode(views), get_encoder().encode(tables.views()))
    np.testing.assert_array_equal(copy.step([1] * 8).observation, tables.step([1] * 8).observation)
    assert is_untouched()


def test_writing_to_what_a_turn_holds_changes_no_table():
    tables = Tables(4, stack=30, on_illegal="error")
    turn = tables.reset(0)
    assert not turn.action_mask[:, 7].any()
    for array in (turn.action_mask, turn.seat, turn.hand_over):
        array.flags.writeable = True  # As `torch.from_numpy` does in effect.
        array.fill(99 if array is turn.seat else 1)
    assert tables.views().seat.tolist() == [0, 1, 0, 1]
    with pytest.raises(InputError, match="action 7 is masked"):
        tables.step([7] * 4)


def test_writing_to_seen_changes_no_view():
    views = Views.of(Hand(seed=0))
    before, seen = get_encoder().encode(views), views.seen
    seen.rows[:], seen.tables["num_players"] = 10**9, 10**9
    np.testing.assert_array_equal(get_encoder().encode(views), before)
    with pytest.raises(InputError, match="no row 1000000000"):
        Actions().masks(seen)


@pytest.mark.parametrize(
    ("rows", "seats", "message"),
    [
        ([1], [0], "no row 1"),
        ([-1], [0], "no row -1"),
        ([0], [2], "no seat 2"),
        ([0, 0], [0], "as many rows"),
    ],
)
def test_views_of_a_row_or_seat_that_does_not_exist(rows, seats, message):
    with pytest.raises(InputError, match=message):
        Views.from_records(Hand().record, np.array(rows), np.array(seats))


def test_spoiled_records_are_refused_or_played_within_bounds():
    """`make test-bounds` makes any read outside an array an error here."""
    rng, refused = np.random.default_rng(0), 0
    tables, agent = Tables(1, num_players=3, keep_finished=True), agents.load("tight-aggressive")
    encoders = [get_encoder(name) for name in ("vector", "planes", "tokens", "strength")]
    records = tables.records
    for seed in range(1500):
        tables.reset(seed, {"button": seed % 3})
        for _ in range(seed % 7):
            tables.step([1])
        name = rng.choice([name for name in records.dtype.names if name != "moves"])
        field = records[name].reshape(-1)
        field[rng.integers(min(len(field), 6))] = np.array(
            rng.choice([-100, -1, 0, 1, 3, 9, 64, 2**40])
        ).astype(field.dtype)
        try:
            for _ in range(3):
                views = tables.views()
                agent.policy(views), [encoder.encode(views) for encoder in encoders]
                tables.step(tables.sample_actions())
        except InputError:
            refused += 1
    assert 300 < refused < 1200


def test_a_saved_record_can_be_put_back():
    tables = Tables(3, on_illegal="error")
    tables.reset(0)
    saved = tables.records.copy()
    expected = tables.step([2] * 3).observation.copy()
    tables.step([8] * 3)
    tables.records[:] = saved
    np.testing.assert_array_equal(tables.step([2] * 3).observation, expected)


def test_tables_that_cannot_fit_are_refused_at_once():
    with pytest.raises(
        InputError, match=r"10,000,000 tables would take [\d,.]+ GB of memory, and [\d,.]+ GB is free"
    ):
        Tables(10**7, actions="exact", stack=100_000)


def test_a_hand_where_views_belong():
    for call in (
        Actions().masks,
        Actions().moves,
        get_encoder().encode,
        holdem_env.agents.load("random").policy,
    ):
        with pytest.raises(InputError, match=r"Views.*not <Hand"):
            call(Hand())


@pytest.mark.parametrize("field", ["actor", "num_players", "pot"])
def test_a_hand_whose_record_was_spoiled(field):
    hand = Hand(seed=0)
    hand.record[field] = 10**9
    for use in (lambda: hand.play("call"), lambda: hand.is_legal("call"), lambda: hand.pots):
        with pytest.raises(InputError, match="holds no possible hand"):
            use()
