"""What holds for every kind of environment."""

import copy
import pickle
import warnings

import numpy as np
import pytest
from gymnasium import spaces
from holdem_env.envs.notes import TALLIES

from holdem_env import Hand, IllegalMoveError, InputError, Match, Rules, Tables, Views
from holdem_env.agents import CALL
from holdem_env.core.cards import parse_cards
from holdem_env.encoding import get_encoder
from tests.envs.interfaces import KINDS, SINGLE_SEAT, Player, Scripted, finished_hands, make, moves

each_kind = pytest.mark.parametrize("kind", KINDS)
SPOT = {"button": 0, "hole": ["AsAh", "KdKc"], "board": "2c7d9hJs3s"}


@each_kind
@pytest.mark.parametrize("players", [2, 6])
def test_the_same_seed_and_moves_give_the_same_hand(kind, players):
    expected = Hand(Rules(num_players=players), seed=7)
    while expected.actor != 0:
        expected.play("call")
    expected.play("raise 40")
    while not expected.is_over:
        expected.play("call")

    env = make(kind, num_players=players)
    hands, player = finished_hands(env), Player(kind, env, seed=7)
    for _ in range(0 if kind in SINGLE_SEAT or players == 2 else 3):
        player.step(1)
    player.step(2).finish()
    tables = Tables(3, num_players=players, keep_finished=True)
    tables.reset(seed=7)
    for move in expected.history:
        tables.step(np.full(3, 2 if move.kind == "raise" else 1))

    for hand in (hands[0], tables.finished_hand(0)):
        assert (hand.hole, hand.board, hand.history) == (expected.hole, expected.board, expected.history)
        assert hand.payoffs == expected.payoffs
    assert player.total == expected.payoffs[0] / 20
    assert (player.observation == get_encoder().encode(Views.of(expected, 0))[0]).all()


@each_kind
def test_a_match_deals_as_match_does(kind):
    env = make(kind, num_players=3, episode="match", max_hands=5)
    hands = finished_hands(env)
    player = Player(kind, env, seed=3).finish()
    match = Match(Rules(num_players=3), seed=3)
    for played in hands[:5]:
        hand = match.deal()
        while not hand.is_over:
            hand.play("call")
        assert (played.button, played.hole, played.stacks) == (hand.button, hand.hole, hand.stacks)
    assert (player.terminated, player.truncated) == (False, True)
    assert player.total == pytest.approx((match.stacks[0] - 1000) / 20)


@each_kind
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.filterwarnings("ignore:A masked action")
def test_a_copy_made_mid_hand_carries_on_identically(kind, clone):
    env = make(kind, "random", num_players=3, episode="match", max_hands=30, stack=100_000)
    player = Player(kind, env, seed=3).step(1).step(1)
    twin, steps = clone(player), 0
    while not player.done:
        steps += 1
        player.step(steps % 3)
        assert steps > 1 or twin.observation.tobytes() != player.observation.tobytes()
        twin.step(steps % 3)
        assert (twin.observation == player.observation).all()
        assert (twin.total, twin.done) == (player.total, player.done)


@each_kind
def test_a_chosen_spot_is_played(kind):
    options = SPOT | {"button": 1, "stacks": [300, 500], "moves": ["raise 60"], "unheard-of": 1}
    env = make(kind)
    hands = finished_hands(env)
    assert Player(kind, env, options=options).step(8).finish().total == 15
    assert (moves(hands[0]), hands[0].stacks) == (["raise 60", "raise 300", "call"], [600, 200])


@pytest.mark.parametrize("kind", KINDS[:4])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"moves": ["call", "raise 25"]}, "Move 2 of the chosen spot.*'raise 25' is not legal.*raise to 40"),
        ({"moves": ["fold", "check"]}, "the hand is over"),
        ({"moves": "raise 60"}, "must be a list"),
        ({"moves": ["jump"]}, "Unknown move 'jump'"),
        ({"hole": ["AsAh", "AsKd"]}, "As"),
        ({"board": "2c7dXx"}, "Xx"),
        ({"button": 2}, "button must be a whole number from 0 to 1, not 2"),
        ({"stacks": [100, 0]}, "not 0"),
        ({"stacks": [100, 100, 100]}, "lists 3 seats"),
        ({"stacks": [100, 5000]}, "'exact' actions end at 1,000"),
        ("AsAh", "options must be a dict"),
    ],
)
def test_a_bad_spot_changes_nothing(kind, options, message):
    player = Player(kind, make(kind, actions="exact")).step(1)
    twin = copy.deepcopy(player)
    with pytest.raises(InputError, match=message):
        player.env.reset(seed=99, options=options)
    assert (player.finish().observation == twin.finish().observation).all()
    assert (Player(kind, player.env, None).observation == Player(kind, twin.env, None).observation).all()


def test_a_mistyped_option_is_warned_of():
    with pytest.warns(UserWarning, match="'holes' is ignored. Did you mean 'hole'"):
        make("aec").reset(options={"holes": ["AsAh", None]})


@each_kind
@pytest.mark.parametrize(
    ("actions", "bad"),
    [
        *[("menu", bad) for bad in (-1, 9, 2**70, 1.0, True, "call", None, [1, 2], np.nan)],
        *[("continuous", bad) for bad in ([np.nan, 0], [0, 1.5], [0], 1, None, ["a", "b"])],
    ],
)
def test_an_action_outside_the_space_changes_nothing(kind, actions, bad):
    player = Player(kind, make(kind, actions=actions), options=SPOT)
    with pytest.raises(InputError, match="action"):
        player.step(bad)
    assert player.finish(8 if actions == "menu" and kind in SINGLE_SEAT else _call(actions)).total > 0


def _call(actions):
    return 1 if actions == "menu" else np.zeros(2, np.float32)


@each_kind
@pytest.mark.parametrize(("on_illegal", "made"), [("check-fold", "fold"), ("nearest", "raise 40")])
def test_a_masked_action_is_replaced_flagged_and_warned_of_once(kind, on_illegal, made):
    env = make(kind, on_illegal=on_illegal)
    hands = finished_hands(env)
    with pytest.warns(UserWarning, match="masked action") as caught:
        players = [Player(kind, env, options=SPOT).step(3) for _ in range(2)]  # Half the pot repeats "min".
    assert len(caught) == 1
    assert players[1].info["illegal"]
    players[1].finish()
    assert moves(hands[-1])[0] == made
    assert not Player(kind, env, options=SPOT).step(1).info["illegal"]


@each_kind
def test_a_masked_action_can_be_an_error(kind):
    player = Player(kind, make(kind, on_illegal="error"), options=SPOT)
    with pytest.raises(IllegalMoveError, match=r"action 3 is masked.*may play: 0, 1, 2, 4, 5, 6, 7, 8"):
        player.step(3)
    assert player.finish().total == 1


@each_kind
def test_a_step_before_reset_is_refused(kind):
    action = {"parallel": {"player_0": 1}, "vector": np.array([1]), "sb3": np.array([1])}.get(kind, 1)
    with pytest.raises(InputError, match=r"Call reset\(\)"):
        make(kind).unwrapped.step(action)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_a_move_after_the_episode_is_refused(kind):
    player = Player(kind, make(kind)).finish()
    with pytest.raises(InputError, match=r"reset\(\)"):
        player.step(1)


@each_kind
def test_a_mistyped_setting_gets_a_suggestion(kind):
    with pytest.raises(InputError, match="Did you mean 'render_seat'"):
        make(kind, render_seats=0)


@each_kind
@pytest.mark.parametrize(
    ("options", "reward"),
    [({"button": 1, "moves": ["fold"]}, 0.5), ({"button": 1, "stacks": [10, 10]}, 0.5)],
    ids=["a walk", "blinds all-in"],
)
def test_a_hand_without_a_turn_still_counts(kind, options, reward):
    env = make(kind, on_illegal="error")
    hands, player = finished_hands(env), Player(kind, env, options=SPOT | options)
    assert player.info["forced"]
    assert player.step(8).finish(8).total == reward
    assert moves(hands[0]) == options.get("moves", [])


@each_kind
def test_a_hand_longer_than_the_ring_keeps_its_whole_history(kind):
    smallest = Scripted(lambda views, i: views.min_raise_to[i] or CALL)
    env = make(kind, smallest, stack=3000, actions="menu")
    hands = finished_hands(env)
    with warnings.catch_warnings(action="ignore"):  # The last raise is all-in, and so masked as a size.
        Player(kind, env, options={"moves": [f"raise {20 * n}" for n in range(2, 70)]}).finish(2)
    assert moves(hands[0])[:140] == [f"raise {20 * n}" for n in range(2, 142)]


@each_kind
def test_a_match_keeps_notes_on_the_players(kind):
    env = make(kind, episode="match", max_hands=3)
    player = Player(kind, env, options=SPOT)
    keys = set(player.info)
    assert not player.info["tallies"].any()
    assert (player.info["last_shown"] == -1).all()
    player.step(2)
    while not player.info["tallies"].any():
        player.step(1)
    assert [dict(zip(TALLIES, row, strict=True)) for row in player.info["tallies"].tolist()] == [
        dict(hands=1, entered=1, raised_preflop=1, raises=1, calls=0, checks=3, folds=0, showdowns=1),
        dict(hands=1, entered=1, raised_preflop=0, raises=0, calls=1, checks=3, folds=0, showdowns=1),
    ]
    assert player.info["last_shown"].ravel().tolist() == list(parse_cards("AsAhKdKc"))
    assert player.info["last_board"].tolist() == list(parse_cards(SPOT["board"]))
    assert player.info["last_payoffs"].tolist() == [40, -40]
    assert set(player.info) - {"TimeLimit.truncated"} == keys
    assert player.finish().info["tallies"][:, 0].tolist() == [3, 3]


@each_kind
@pytest.mark.parametrize(
    ("first_action", "boards"),
    [(0, ["2c7d9hJs3s", "4c5c6cThTd"]), (1, ["2c7d9hJs3s"] * 2)],
    ids=["fold", "muck"],
)
def test_hidden_cards_change_neither_info_nor_observation(kind, first_action, boards):
    seen = []
    for hole, board in zip(["KdKc", "Qh4d"], boards, strict=True):
        env = make(kind, episode="match", max_hands=1, showdown="muck_losers")
        options = {"button": 1, "hole": ["AsAh", hole], "board": board, "moves": ["raise 60"]}
        player, steps = Player(kind, env, options=options), []
        while not player.done:
            player.step(1 if steps else first_action)
            info = {key: np.asarray(value).tolist() for key, value in player.info.items()}
            steps.append((player.observation.tolist(), info))
        seen.append(steps)
    assert seen[0] == seen[1]


@pytest.mark.parametrize("kind", KINDS[:3])
def test_the_hand_follows_the_table_and_cannot_move_it(kind):
    env = make(kind)
    player = Player(kind, env, options=SPOT)
    hand = env.unwrapped.hand
    hand.play("fold")
    assert player.finish().total == 1
    Player(kind, env).step(1)
    assert (hand.hole, hand.payoffs, len(hand.history)) == (SPOT["hole"], [20, -20], 8)


@each_kind
def test_rendering_shows_one_seat_or_all(kind):
    def text(**settings):
        env = Player(kind, make(kind, render_mode="ansi", **settings), options=SPOT).env
        frame = env.env_method("render") if kind == "sb3" else env.render()
        return [card for card in ("As", "Kd") if card in "".join(frame)]

    assert text(render_seat=None) == ["As", "Kd"]
    assert text(render_seat=1) == ["Kd"]
    assert text() == (["As"] if kind in SINGLE_SEAT else ["As", "Kd"])


@each_kind
def test_unseeded_copies_deal_differently_and_seeded_ones_alike(kind):
    env = make(kind, num_players=6)

    def deals(seed):
        twin = copy.deepcopy(env)
        hands = finished_hands(twin)
        Player(kind, twin, seed).finish()
        for _ in range(3):
            twin.reset()
        return [hands[0].hole, (twin.hand(0) if kind in KINDS[3:] else twin.unwrapped.hand).hole]

    assert deals(5) == deals(5) != deals(6)
    assert deals(None) != deals(None)


class PotOnly:
    name, version = "pot", 1

    def __init__(self, high):
        self.space = spaces.Box(0, high, (1,), np.int64)

    def encode(self, views):
        return views.pot[:, None]


@each_kind
def test_a_users_encoder_is_used_and_checked(kind):
    assert Player(kind, make(kind, observation=PotOnly(2000))).observation.tolist() == [30]
    with pytest.raises(InputError, match="does not fit its space"):
        Player(kind, make(kind, observation=PotOnly(5)))


class FailsOnRequest(PotOnly):
    fails = False

    def encode(self, views):
        return super().encode(views) * (-1 if self.fails else 1)


@pytest.mark.parametrize("kind", KINDS[1:])  # The turn-based environment's step observes nothing.
@pytest.mark.parametrize("episode", [{}, {"episode": "match", "max_hands": 3}])
def test_a_step_that_the_encoder_fails_changes_nothing(kind, episode):
    options = SPOT | {"moves": [f"raise {20 * n}" for n in range(2, 64)]}  # The 64th move is close.
    encoders = FailsOnRequest(20_000), PotOnly(20_000)
    envs = [make(kind, "random", observation=encoder, stack=10_000, **episode) for encoder in encoders]
    heard = [finished_hands(env) for env in envs]
    player, twin = (Player(kind, env, options=options) for env in envs)
    while not twin.done:
        lent = player.env.unwrapped.hand if kind in KINDS[:3] else player.env.hand(0)
        before, encoders[0].fails = moves(lent), True
        action = 2 if len(before) == 62 else 1
        with pytest.raises(InputError, match="does not fit its space"):
            player.step(action)
        assert moves(lent) == before
        encoders[0].fails = False
        np.testing.assert_equal(
            *((one.step(action).observation, one.total, one.done, one.info) for one in (player, twin))
        )
    assert len(heard[0][0].history) > 63
    assert [moves(hand) for hand in heard[0]] == [moves(hand) for hand in heard[1]]
