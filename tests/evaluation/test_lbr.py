import itertools
import json
import re
import threading

import numpy as np
import pytest
from gymnasium.spaces import Box

from holdem_env import Agent, Hand, InputError, Rules, Views, equity
from holdem_env.agents import CALL, FOLD, from_function, load
from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.core.hand_names import mask_of, value_of
from holdem_env.core.moves import CHECK
from holdem_env.encoding import Actions, get_encoder
from holdem_env.evaluation import Interrupted
from holdem_env.evaluation.exploiters.exact import exact_exploitability
from holdem_env.evaluation.exploiters.lbr.hands import BLOCK, Duel, play_hand, seat_of
from holdem_env.evaluation.exploiters.lbr.kernels import shares_against_all
from holdem_env.evaluation.exploiters.lbr.player import LocalResponder, holding_of
from holdem_env.evaluation.exploiters.lbr.run import local_best_response
from holdem_env.evaluation.exploiters.lbr.strategies import Strategies
from holdem_env.evaluation.exploiters.targets import load_target
from holdem_env.history import replay
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.sim.game import Game
from tests.evaluation.players import LOPSIDED, Bettor, ctrl_c_in_numba


class Spy(Agent):
    def __init__(self, name):
        self.agent, self.asked = load(name), []

    def policy(self, views):
        self.asked.append(views)
        return self.agent.policy(views)


class Moody(Agent):
    """Mixes its moves by its cards, with a raise of its own size for each holding."""

    def policy(self, views):
        keen = (views.hole.sum(axis=1) + 10) / 120
        size = np.clip(
            views.current_bet + views.pot + views.hole[:, 0] // 26, views.min_raise_to, views.max_raise_to
        )
        moves = np.column_stack(
            [np.full(len(views), FOLD), np.full(len(views), CALL), np.where(size, size, CALL)]
        )
        return moves, np.column_stack([(1 - keen) / 2, 1 - (1 - keen) / 2 - keen / 3, keen / 3])


class RaisesTooLittle(Agent):
    def policy(self, views):
        return np.ones(len(views), np.int64), None


def exploiter_for(agent, hand, seat, sizes=(1,), from_street="preflop"):
    strategies = Strategies(load_target(agent, Game(rules=hand.rules), "lbr"))
    return LocalResponder(strategies, Actions("menu", sizes), from_street, hand, seat)


@pytest.mark.parametrize(
    ("own", "board"),
    [
        ("AsKs", "Qs7s2s"),
        ("7h7c", "7dKd9s"),
        ("Jc4d", "AhAsAd"),
        ("9h8h", "Th2c5d"),
        ("AsKs", "Qs7s2s2d"),
        ("5c4c", "6d7h8s9dTh"),
    ],
)
def test_shares_agree_with_equity(own, board):
    shares = shares_against_all(holding_of(own), mask_of(parse_cards(board)))
    seen = set(parse_cards(own + board))
    for holding, cards in list(enumerate(HOLDINGS.tolist()))[::5]:
        possible = seen.isdisjoint(cards)
        assert shares[holding] == pytest.approx(
            equity([own, format_cards(cards)], board)[0] if possible else 0
        )


@pytest.mark.parametrize("street", ["preflop", "turn"])
def test_always_fold_loses_the_blinds(street):
    result = local_best_response("always-fold", hands=100, seed=0, from_street=street, stack=4000)
    assert (result.bb_per_100, result.ci95) == (75, 0)


@pytest.mark.parametrize("hands", [400, pytest.param(10_000, marks=pytest.mark.long)])
@pytest.mark.parametrize(("street", "published"), [("preflop", 3400), ("turn", 4900)])
def test_always_call_loses_what_was_published(street, published, hands):
    result = local_best_response("always-call", hands=hands, seed=1, from_street=street, stack=4000)
    assert result.bb_per_100 == pytest.approx(published, abs=result.ci95 + 50)  # They are rounded.
    assert result.ci95 < result.raw_ci95 / 2


@pytest.mark.parametrize("rules", [{"stack": 200}, {"stack": [90, 400], "ante": 3, "big_blind_ante": 5}])
def test_in_push_fold_it_is_the_exact_best_response(rules):
    hand = get_encoder("vector").slices["hand"]

    def pushes_high_cards(observations, masks):
        goes = observations[:, hand][:, 9] ** 3  # the height of the higher card
        return np.column_stack([1 - goes, goes])

    agent = from_function(pushes_high_cards, actions="push-fold")
    result = local_best_response(agent, hands=1000, seed=0, actions="push-fold", **rules)
    assert result.bb_per_100 == pytest.approx(
        exact_exploitability(agent, **rules).bb_per_100, abs=1.5 * result.ci95
    )
    assert result.ci95 < result.raw_ci95 / 4


@pytest.mark.parametrize("hands", [300, pytest.param(5000, marks=pytest.mark.long)])
def test_luck_has_the_mean_0(hands):
    rules, rng, luck = Rules(stack=[300, 260], big_blind_ante=5), np.random.default_rng(0), []
    for number in range(hands):
        hand = Hand(rules, button=number % 2, seed=number)
        luck.append(play_hand(hand, exploiter_for(Moody(), hand, 0, from_street="flop"), rng))
    assert abs(np.mean(luck)) < 3 * np.std(luck) / hands**0.5


@pytest.mark.parametrize(("own", "other"), [("AsKs", "7h7s"), ("5h4d", "Qh5d")])
def test_shares_in_flop_holdem_are_over_every_flop(own, other):
    ours, theirs = parse_cards(own), parse_cards(other)
    flops = itertools.combinations(set(range(52)) - {*ours, *theirs}, 3)
    leads = [np.sign(value_of([*ours, *flop]) - value_of([*theirs, *flop])) for flop in flops]
    assert shares_against_all(holding_of(own), 0, 3)[holding_of(other)] == pytest.approx(
        0.5 + np.mean(leads) / 2
    )


@pytest.mark.parametrize(
    "settings",
    [
        dict(variant="limit", stack=100),
        pytest.param(dict(variant="flop"), marks=pytest.mark.long),
        dict(subgame=LOPSIDED),
        dict(subgame=LOPSIDED | dict(board=None, street="flop"), variant="flop"),
    ],
    ids=["limit", "flop", "subgame", "flop subgame"],
)
def test_in_other_games_it_wins_and_its_luck_has_the_mean_0(settings):
    game, luck = Game(**settings), []
    duel = Duel(load_target(Bettor(), game, "lbr"), game.actions, "preflop", 0, 400, True)
    for first in range(0, duel.hands, BLOCK):
        block = duel.play_block(first, lambda _: None)
        for number, (hand, (won, raw)) in enumerate(zip(block.hands, block.chips, strict=True), first):
            luck.append((raw - won) * (1 if hand.button == seat_of(number) else -1))  # the button's
    assert abs(np.mean(luck)) < 3 * np.std(luck) / len(luck) ** 0.5
    result = local_best_response(Bettor(), hands=200, seed=0, details=True, **settings)
    assert 0 < result.ci95 < min(result.bb_per_100, result.raw_ci95)


def test_in_a_subgame_it_knows_the_range():
    subgame = dict(board="KsTh7s4d2c", pot=200, stack=900, ranges=["AA", "QQ"])
    result = local_best_response("always-call", subgame=subgame, hands=60, details=True)
    rates = {name: own.bb_per_100 for name, own in result.statistics["lbr"].by_position.items()}
    assert (rates, result.from_street) == ({"BB": 5000, "BTN": -500}, "river")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (dict(variant="leduc"), "leduc deals one.*--method exact"),
        (dict(variant="limit", sizes=[1]), "no meaning in limit"),
        (dict(variant="flop", from_street="turn"), "street 'turn'"),
        (dict(episode="series"), "Leave out episode='series'"),
    ],
    ids=str,
)
def test_what_has_no_meaning_in_a_game_is_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        local_best_response("random", **arguments)


@pytest.mark.long
def test_the_interval_covers_the_truth():
    settings = {"stack": 200, "actions": "push-fold"}
    truth = exact_exploitability("all-in", **settings).bb_per_100
    results = [local_best_response("all-in", hands=100, seed=seed, **settings) for seed in range(2000)]
    assert 0.93 <= np.mean([abs(result.bb_per_100 - truth) <= result.ci95 for result in results]) <= 0.97


def test_it_never_sees_the_agents_cards_or_the_board_to_come():
    def moves_made(agent_cards, river):
        hand = Hand(hole=["QhJh", agent_cards], board="Th9h2c3d" + river)
        exploiter, made = exploiter_for(Moody(), hand, 0, (0.5, 2)), []
        for reply in (None, CALL, CALL, None, CALL, None):  # It is asked at each turn, and made to call.
            if hand.board != exploiter.board:
                exploiter.see_board(hand.board)
            if reply is None:
                made.append((exploiter.choose(hand), exploiter.range.tobytes(), exploiter.shares.tobytes()))
            else:
                exploiter.see_move(hand, CALL if hand.to_call else CHECK)
            hand.play(CALL)
        return made

    assert moves_made("AsAd", "8h") == moves_made("7c4d", "2d") == moves_made("KhKc", "As")


def test_against_an_agent_that_ignores_its_cards_they_change_no_move():
    histories = set()
    for cards in ("AsAd", "7c4d", "KhKc"):
        hand = Hand(hole=["QhJh", cards], board="Th9h2c3d3s")
        play_hand(hand, exploiter_for("random", hand, 0, from_street="flop"), np.random.default_rng(5))
        histories.add(tuple(hand.history))
    assert len(histories) == 1


def test_it_never_asks_about_cards_that_are_ruled_out_or_twice():
    tight = load("tight-aggressive")
    for seed in range(12):
        hand, spy = Hand(button=1, seed=seed), Spy("tight-aggressive")
        opens = tight.policy(Views.of(hand).with_hole(HOLDINGS))[0][:, 0]
        play_hand(hand, exploiter_for(spy, hand, 0, from_street="turn"), np.random.default_rng(0))
        first = hand.history[0]
        assert len({views.history[0].tobytes() for views in spy.asked}) == len(spy.asked)
        for number, views in enumerate(spy.asked):
            assert not np.isin(views.hole, [*parse_cards(hand.hole[0]), *views.board[0]]).any()
            if number:
                asked = [holding_of(format_cards(cards)) for cards in views.hole.tolist()]
                assert (opens[asked] == first.amount).all()


def test_it_bluffs_with_a_size_that_the_agent_folds_to():
    class FoldsToOverbets(Agent):
        def policy(self, views):
            return np.where(views.to_call > 0.7 * views.pot, FOLD, CALL), None

    hand = Hand(hole=["3c2d", None], board="KhQs9d8c7h")
    for _ in range(7):
        hand.play("call")
    for sizes, move in [((1,), 980), ((1, 3), 120)]:
        exploiter = exploiter_for(FoldsToOverbets(), hand, 0, sizes)
        exploiter.see_board(hand.board)
        assert exploiter.choose(hand) == move


def test_it_counts_the_agents_own_bet_in_what_a_bluff_wins():
    class BetsThenFolds(Agent):
        def policy(self, views):
            return np.where(views.to_call > 0, FOLD, 200), None

    hand = Hand(hole=["AhAd", None], board="KhQs9d8c2h")
    for move in [*["call"] * 6, "raise 200"]:
        hand.play(move)
    exploiter = exploiter_for(BetsThenFolds(), hand, 0)
    exploiter.see_board(hand.board)
    assert exploiter.choose(hand) == 640


@pytest.mark.parametrize(
    "settings",
    [
        {"stack_range": (5, 300)},
        {"stack": 10},
        {"showdown": "choose", "stack": 100},
        {"max_raises": 1, "ante": 5},
    ],
)
def test_it_plays_any_heads_up_game(settings):
    result = local_best_response("random", hands=60, seed=0, sizes=["min", 0.3, "all-in"], **settings)
    assert result.sizes == ["min", 0.3, "all-in"]
    assert abs(result.bb_per_100 - result.raw_bb_per_100) < 2 * result.raw_ci95


def test_the_seed_fixes_the_figures_with_any_number_of_workers():
    agent = from_function(lambda _, masks: masks / masks.sum(axis=1, keepdims=True), actions="push-fold")
    one, two = (local_best_response(agent, hands=201, seed=3, workers=workers) for workers in (1, 2))
    assert one == two
    assert one.hands == 202
    assert one.bb_per_100 != local_best_response(agent, hands=201, seed=4).bb_per_100


def test_recorded_hands_replay_to_the_raw_result(tmp_path):
    result = local_best_response("loose-passive", hands=60, seed=0, record=tmp_path / "lbr.phhs")
    hands = list(replay(tmp_path / "lbr.phhs"))
    assert {hand.status for hand in hands} == {"ok"}
    won = [hand.finishing_stacks[hand.fields["players"].index("lbr")] - 1000 for hand in hands]
    assert np.mean(won) * 5 == pytest.approx(result.raw_bb_per_100)


def test_the_result_is_plain_data_with_an_encoder_of_ones_own():
    class Blank:
        name, version, space = "blank", 1, Box(0, 1, (1,), np.float32)

        def encode(self, views):
            return np.zeros((len(views), 1))

    result = local_best_response("always-fold", hands=60, observation=Blank())
    assert json.loads(json.dumps(result.to_dict()))["settings"]["observation"] == "blank"


def test_illegal_moves_are_counted_or_raised():
    result = local_best_response(RaisesTooLittle(), hands=60, seed=0)
    assert result.illegal_moves == result.decisions == 60
    with pytest.raises(InputError, match="'RaisesTooLittle' may choose 'raise 1'"):
        local_best_response(RaisesTooLittle(), on_illegal="error")


@pytest.mark.parametrize("ctrl_c", [KeyboardInterrupt, ctrl_c_in_numba])
def test_ctrl_c_gives_the_result_so_far(ctrl_c):
    class Stops(Spy):
        def policy(self, views):
            if views.table_id[0] >= 100:
                raise ctrl_c("stop")
            return super().policy(views)

    with pytest.raises(Interrupted) as stop:
        local_best_response(Stops("all-in"), seed=0)
    assert stop.value.result.interrupted
    assert stop.value.result.bb_per_100 == local_best_response("all-in", hands=100, seed=0).bb_per_100


def agent_with(**attributes):
    return type("Odd", (Moody,), attributes)()


@pytest.mark.parametrize(
    ("agent", "options", "reason"),
    [
        (agent_with(stateful=True), {}, "'Odd' has memory"),
        (agent_with(policy=lambda _, views: 1 / 0), {}, "'Odd' failed: ZeroDivisionError"),
        (agent_with(policy=lambda _, v: (np.random.randint(-2, 0, len(v)), None)), {}, "no probabilities"),
        (agent_with(lock=threading.Lock()), {"workers": 2}, "cannot be copied.*workers=1"),
        ("always-call", {"actions": "push-fold"}, "does not fit a push/fold game"),
        ("all-in", {"actions": "push-fold", "from_street": "turn"}, "only folds or goes all-in"),
        ("random", {"hands": 10}, "at least 60, not 10"),
        ("random", {"num_players": 6}, "two players, not 6"),
        ("random", {"episode": "match"}, "single hands"),
        ("random", {"from_street": "trun"}, "Did you mean 'turn'"),
        ("random", {"sizes": [2, 1]}, "must rise"),
        ("random", {"workers": 0}, "workers"),
        ("random", {"hand": 100}, "Did you mean 'hands'"),
    ],
)
def test_what_does_not_apply_is_refused(agent, options, reason):
    with pytest.raises(InputError, match=reason):
        local_best_response(agent, **options)


def test_the_command(holdem):
    flags = ["--hands", 60, "--seed", 0, "--lbr-from", "turn", "--lbr-sizes", "0.5,3,all-in", "--stack", 400]
    status, out, _ = holdem("exploit", "all-in", "--method", "lbr", *flags, "--json")
    expected = local_best_response("all-in", hands=60, seed=0, from_street="turn", sizes=[0.5, 3], stack=400)
    assert (status, json.loads(out)) == (0, {"method": "lbr", "lower_bound": True} | expected.to_dict())
    assert "lower bound" in holdem("exploit", "all-in", *flags)[1]

    status, out, _ = holdem("exploit", "push-fold-nash", "--method", "exact", "--stack", 200, "--json")
    assert (status, json.loads(out)["ci95"]) == (0, 0)
    assert 0 <= json.loads(out)["bb_per_100"] < 0.05


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--method lrb", "Did you mean 'lbr'"),
        ("--method exact", "agents that play push/fold"),
        ("--method exact --lbr-from turn", "--lbr-from belongs to --method lbr"),
        ("--minutes 1", "--minutes belongs to --method learned"),
        ("--lbr-sizes big", "--lbr-sizes takes numbers"),
        ("--workers many", "'many'"),
    ],
)
def test_the_command_refuses_with_one_line(holdem, flags, reason):
    status, out, error = holdem("exploit", "always-call", *flags.split())
    assert (status, out, len(error.splitlines())) == (2, "", 1)
    assert reason in error


def test_a_replaced_move_is_marked_in_the_record(tmp_path):
    class RaisesTooLittle(Agent):
        def policy(self, views):
            return np.ones((len(views), 1), int), np.ones((len(views), 1))

    result = local_best_response(RaisesTooLittle(), hands=60, seed=0, record=tmp_path / "run.phhs")
    marked = re.findall(r"p[12] (?:f|cc) # replaced: ", (tmp_path / "run.phhs").read_text())
    assert len(marked) == result.illegal_moves == result.decisions > 0
