"""Series, subgames and tournaments, through the environments."""

import collections
import copy
import itertools

import gymnasium
import numpy as np
import pytest

import holdem_env
from holdem_env import InputError, Match, Rules, Subgame, Tables, icm
from holdem_env.sim.game import Game
from holdem_env.wrappers import reward_all_in_ev, reward_icm, reward_stack_share
from tests.envs.interfaces import KINDS, Player, finished_hands, make, moves

RIVER = Subgame(board="KsTh7s4d2c", pot=200, stack=900, ranges=["AA", "QQ,JJ"], bet_sizes=[0.5, 1])
LEVELS = {
    "episode": "match",
    "blind_levels": [(10, 20, 0), (20, 40, 5), (100, 200, 20)],
    "hands_per_level": 3,
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_series_resets_the_stacks_and_keeps_the_tallies(kind):
    env = make(kind, episode="series", max_hands=12)
    hands = finished_hands(env)
    player = Player(kind, env)
    while not player.done:
        player.step(8 if kind not in ("aec", "parallel") or not env.unwrapped.hand.history else 1)
    assert (player.terminated, player.truncated, len(hands)) == (False, True, 12)
    assert {tuple(hand.starting_stacks) for hand in hands} == {(1000, 1000)}
    assert [hand.button for hand in hands] == [0, 1] * 6
    assert min(hand.payoffs[0] for hand in hands[:-1]) == -1000  # Going bust did not end it.
    assert player.total == sum(hand.payoffs[0] for hand in hands) / 20
    assert player.info["tallies"][:, 0].tolist() == [12, 12]


def test_a_series_has_the_deals_of_single_hands_and_one_memory():
    series, single = (
        Tables(1, num_players=3, **more) for more in ({"episode": "series", "max_hands": 4}, {})
    )
    series.reset(0), single.reset(0)
    firsts = []
    for _ in range(16):  # Two folds end a hand.
        assert series.hand(0).hole == single.hand(0).hole
        firsts.append((series.views().hand_number.item(), series.views().new_episode.item()))
        series.step([0]), single.step([0])
    assert (
        firsts == [(0, True), (0, True), (1, False), (1, True), *[(n // 2, False) for n in range(4, 8)]] * 2
    )


def test_a_series_keeps_the_stacks_that_it_drew():
    env = holdem_env.env(episode="series", max_hands=5, stack_range=(100, 900))
    hands = finished_hands(env)
    Player("aec", env).finish()
    assert len({tuple(hand.starting_stacks) for hand in hands}) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_subgame_starts_with_its_pot_board_and_ranges(kind):
    env = make(kind, subgame=RIVER)
    hands = finished_hands(env)
    player = Player(kind, env, options={"button": 1}).step(2).finish()
    hand = hands[0]
    assert (hand.board, moves(hand)[:2], hand.payoffs) == (RIVER.board, ["raise 100", "call"], [200, -200])
    assert player.total == 10


def test_every_episode_of_a_batch_starts_in_the_subgame():
    tables, seen = Tables(64, subgame=RIVER), collections.Counter()
    turn = tables.reset(0)
    assert turn.action_mask.shape == (64, 5)
    for _ in range(30):
        turn = tables.step(tables.sample_actions())
        assert not turn.rewards.sum(axis=1).any()
        for row in np.flatnonzero(turn.hand_over):
            hand = tables.hand(row)
            assert (hand.street, hand.pot, hand.stacks, hand.actor) == (
                "river",
                200,
                [900, 900],
                1 - hand.button,
            )
            seen[hand.hole[hand.actor][::2], hand.hole[hand.button][::2], hand.button] += 1
    assert set(seen) == set(itertools.product(["AA"], ["QQ", "JJ"], [0, 1]))


def test_a_subgame_by_name_file_or_stored_settings(tmp_path):
    (tmp_path / "spot.toml").write_text('board = "2c7d9h"\npot = 60\nstack = 70\nranges = ["AA", "KK"]\n')
    for source, street, stack in [("turn", "turn", 900), (tmp_path / "spot.toml", "flop", 70)]:
        tables = Tables(8, **Game(subgame=source, episode="series").settings())
        tables.reset(0)
        assert (tables.hand(0).street, tables.hand(0).stacks) == (street, [stack, stack])
    tables = Tables(50, subgame="river", variant="limit")
    assert tables.reset(0).action_mask.shape == (50, 3)
    assert len({tables.hand(row).board for row in range(50)}) == 50


def test_chosen_cards_in_a_subgame_leave_the_other_range_as_it_is():
    tables = Tables(200, subgame=Subgame(board="2c7d9h", pot=200, stack=900, ranges=["AA,KK", "AKs"]))
    tables.reset(0, {"button": 1, "hole": [None, "AsKs"], "board": "2c7d9hAh", "moves": ["check", "check"]})
    hands = [tables.hand(row) for row in range(200)]
    assert {(hand.board, hand.hole[1]) for hand in hands} == {("2c7d9hAh", "AsKs")}
    assert {hand.hole[0] for hand in hands} == {"AdAc", "KdKc", "KhKc", "KhKd"}


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"subgame": "rivr"}, None, "Did you mean 'river'"),
        ({"subgame": RIVER, "num_players": 3}, None, "two players, not 3"),
        ({"subgame": RIVER, "stack": 500}, None, "stack=500 contradicts the subgame"),
        ({"subgame": RIVER, "episode": "match"}, None, "Use episode='series'"),
        ({"subgame": RIVER, "variant": "leduc"}, None, "no meaning in leduc"),
        ({"subgame": RIVER, "ante": 5}, None, "ante=5 has no meaning in a subgame"),
        ({"subgame": RIVER}, {"stacks": [5, 5]}, "contradicts the subgame"),
        ({"subgame": RIVER}, {"hole": ["KsKd", None]}, "contradict the Ks"),
        ({"subgame": RIVER}, {"hole": ["3s??", None]}, "leave no deal"),
        ({"payouts": [1]}, None, "payouts belongs to episode='match'"),
        ({"episode": "series", "blind_levels": [(1, 2, 0)]}, None, "blind_levels belongs to episode='match'"),
        ({"episode": "match", "payouts": [3, 2, 1]}, None, "3 payouts but only 2 players"),
        ({"episode": "match", "blind_levels": [(10, 20, 0), (5, 10, 0)]}, None, "must not fall"),
    ],
)
def test_settings_that_contradict_each_other(settings, options, message):
    with pytest.raises(InputError, match=message):
        Tables(2, **settings).reset(0, options)


@pytest.mark.parametrize("kind", KINDS)
def test_the_blinds_rise_and_rewards_stay_in_the_first_big_blind(kind):
    env = make(kind, stack=10_000, max_hands=8, **LEVELS)
    hands = finished_hands(env)
    player, levels = Player(kind, env), []
    while not player.done:
        levels.append((player.info["level"], player.info["hands_to_next_level"]))
        player.step(1)
    assert list(dict.fromkeys(levels)) == [(0, 3), (0, 2), (0, 1), (1, 3), (1, 2), (1, 1), (2, 0)]
    assert [hand.rules.big_blind for hand in hands] == [20] * 3 + [40] * 3 + [200] * 2
    assert [hand.pot for hand in hands] == [40] * 3 + [90] * 3 + [440] * 2
    assert player.total == pytest.approx((hands[-1].stacks[0] - 10_000) / 20)


def test_an_environment_plays_the_tournament_that_a_match_does():
    settings = {name: LEVELS[name] for name in ("blind_levels", "hands_per_level")} | {"payouts": [65, 35]}
    match, env = (
        Match(Rules(num_players=4), seed=3, **settings),
        holdem_env.env(num_players=4, episode="match", **settings),
    )
    while not match.is_over:
        hand = match.deal()
        while not hand.is_over:
            hand.play("call")
    info = Player("aec", env, seed=3).finish().info
    assert (info["places"].tolist(), info["prizes"].tolist()) == (match.places, match.prizes)


@pytest.mark.parametrize("players", range(2, 11))
def test_random_tournaments_pay_exactly_the_prizes(players):
    payouts, stacks = [50, 30, 20][:players], list(range(100, 100 + 60 * players, 60))
    tables = reward_icm(Tables(32, num_players=players, stack=stacks, payouts=payouts, max_hands=4, **LEVELS))
    tables.reset(players)
    won, ended = np.zeros((32, players)), 0
    for _ in range(150):
        turn = tables.step(tables.sample_actions())
        won += turn.rewards
        for row in np.flatnonzero(turn.terminated | turn.truncated):
            prizes = won[row] + icm(stacks, payouts)
            assert prizes.sum() == pytest.approx(sum(payouts))
            final = tables.finished_hand(row).stacks
            assert prizes[np.argmax(final)] == pytest.approx(
                np.mean([*payouts, *[0] * 8][: final.count(max(final))])
            )
            won[row], ended = 0, ended + 1
    assert ended > 32


def test_a_learner_that_goes_bust_is_paid_its_place():
    env = reward_icm(
        gymnasium.make(
            "Holdem-v0",
            num_players=3,
            opponents="always-call",
            stack=[100, 500, 400],
            episode="match",
            payouts=[50, 30, 20],
        )
    )
    env.reset(options={"button": 0, "hole": ["7c2d", "AsAh", "KsKh"], "board": "3c8d9hJsQc"})
    _, reward, terminated, _, info = copy.deepcopy(env).step(8)
    assert (terminated, info["places"].tolist(), info["prizes"].tolist()) == (True, [3, 0, 0], [20, 0, 0])
    assert reward == pytest.approx(20 - icm([100, 500, 400], [50, 30, 20])[0])


def test_the_icm_reward_needs_prizes_and_real_cards():
    with pytest.raises(InputError, match="needs a tournament with prizes"):
        reward_icm(holdem_env.env(episode="match"))
    with pytest.raises(InputError, match="reward_icm contradicts reward_all_in_ev"):
        reward_all_in_ev(reward_icm(holdem_env.env(episode="match", payouts=[1])))


@pytest.mark.parametrize("wrap", [lambda env: env, reward_stack_share])
def test_the_ante_is_the_unit_of_a_game_without_blinds(wrap):
    tables = wrap(Tables(1, variant="kuhn", ante=2, stack=4))
    tables.reset(0, {"button": 1, "hole": ["Kc", "Jc"], "moves": ["raise"]})
    assert tables.step([1]).rewards[0, 0] == (0.75 if wrap is reward_stack_share else 1.5)
