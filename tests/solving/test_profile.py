"""The kernels against a slow walk of real hands, and against figures from elsewhere."""

import itertools
import tomllib
import zlib

import numpy as np
import pytest

from holdem_env import Hand, IllegalMoveError, InputError, Range, Rules, Subgame, equity
from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.solving import Profile, PublicTree, StreetSizes, measure, solve
from tests.solving.subgames import FLOP, RIVER, TURN


def tree_of(subgame, menu=None, **options):
    start = Hand.from_street(subgame.street, subgame.pot, subgame.stack, board=subgame.board, seed=0)
    ranges = [hands.weights for hands in subgame.ranges]
    return PublicTree(start, menu or StreetSizes(subgame.bet_sizes), ranges, **options)


def same_node(solution, node):
    """The node of a solution that has the line and board of one from another tree."""
    if node.parent is None:
        return solution.root
    before = same_node(solution, node.parent)
    if node.parent.kind == "deal":
        return before.deal(node.board[len(before.board) :])
    return before.play(node.history[-1])


def drawn(history, board, moves, holdings):
    """A strategy that is random, but fixed for each spot."""
    rng = np.random.default_rng(zlib.crc32(repr((history, board)).encode()))
    return rng.dirichlet(np.ones(moves), holdings).T


def random_strategy(node):
    return drawn(node.history, node.board, len(node.moves), len(node.holdings))


def slow_values(tree, menu):
    """What the first player wins, and each one's best response, with every deal played on the engine."""
    start, shape = tree.betting.start, tree.shape
    cards = [format_cards(holding) for holding in tree.holdings.tolist()]
    pairs = [
        (a, b)
        for a, b in itertools.product(*(np.flatnonzero(weights) for weights in tree.ranges))
        if not set(tree.holdings[a]) & set(tree.holdings[b])
    ]

    def replayed(pair, board, moves):
        hole = [cards[pair[tree.betting.seats.index(seat)]] for seat in (0, 1)]
        if start.board:
            stack = start.stacks[0]
            hand = Hand.from_street(start.street, start.pot, stack, hole=hole, board=board, seed=0)
        else:
            hand = Hand(start.rules, start.button, 0, hole, board)
        for move in moves:
            hand.play(move)
        return hand

    def walk(chances, board, moves, best):
        """By pair of holdings, the first player's winnings times the chance of coming here."""
        if not chances:
            return {}
        hand = replayed(next(iter(chances)), board, moves)
        if len(hand.board) > len(board):
            left = [card for card in shape.deck if card not in parse_cards(board)]
            share, totals = 1 / (len(left) - 2 * shape.hole_cards), dict.fromkeys(chances, 0)
            for card in left:
                live = {p: c * share for p, c in chances.items() if card not in tree.holdings[list(p)]}
                for pair, value in walk(live, board + format_cards([card]), moves, best).items():
                    totals[pair] += value
            return totals
        if hand.is_over:
            seat = tree.betting.seats[0]
            return {pair: c * replayed(pair, board, moves).payoffs[seat] for pair, c in chances.items()}
        player, listed = tree.betting.seats.index(hand.actor), menu(hand)
        strategy = drawn([str(move) for move in hand.history], board, len(listed), len(cards))
        strategy = np.ones_like(strategy) if player == best else strategy
        after = [
            walk({p: c * shares[p[player]] for p, c in chances.items()}, board, [*moves, move], best)
            for move, shares in zip(listed, strategy, strict=True)
        ]
        if player != best:
            return {pair: sum(values[pair] for values in after) for pair in chances}

        def worth(values, holding):
            return (1 - 2 * player) * sum(value for p, value in values.items() if p[player] == holding)

        return {pair: max(after, key=lambda values: worth(values, pair[player]))[pair] for pair in chances}

    weights = {pair: tree.ranges[0, pair[0]] * tree.ranges[1, pair[1]] for pair in pairs}
    chances = {pair: weight / sum(weights.values()) for pair, weight in weights.items()}
    played, first, second = (sum(walk(chances, start.board, [], best).values()) for best in (None, 0, 1))
    return played, first, -second


def test_values_are_those_of_every_deal_played_on_the_engine():
    ranges = ["AsAh,KhQh:0.5,7d6d", "AsKs,KhQh,8c8s:0.3"]  # They share cards, and a holding.
    subgame = Subgame(board="Kd8d3h2h", pot=200, stack=300, ranges=ranges)
    small, large = StreetSizes([0.5], raises=[]), StreetSizes({"turn": [], "river": [0.8]}, raises=[])

    def menu(hand):
        return (small if hand.actor == hand.button else large)(hand)

    tree = tree_of(subgame, menu, symmetric=False)
    profile = Profile.of(tree, random_strategy)
    played, first, second = slow_values(tree, menu)
    for values in (profile.values(), measure(tree, random_strategy)):
        assert [*values.played, *values.best_responses] == pytest.approx(
            [played, -played, first, second], 1e-9
        )
    assert profile.best_response(0).values().played[0] == pytest.approx(first, 1e-9)
    assert profile.best_response(1).values().played[1] == pytest.approx(second, 1e-9)
    assert profile.root.value_of(0) == pytest.approx(100 + played, 1e-9)


def test_values_with_one_hole_card():
    tree = PublicTree(Hand(Rules(variant="leduc", max_raises=1)), StreetSizes(), symmetric=False)
    values = Profile.of(tree, random_strategy).values()
    assert [values.played[0], *values.best_responses] == pytest.approx(slow_values(tree, StreetSizes()), 1e-9)


@pytest.mark.parametrize(("variant", "best"), [("kuhn", (0.5, 0.416667)), ("leduc", (2.0875, 2.659722))])
def test_best_responses_to_uniform_play_in_the_small_games(variant, best):
    tree = PublicTree(Hand(Rules(variant=variant)), StreetSizes())
    assert Profile(tree).values().best_responses == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("name", ["river-small", "river-any-two", "turn-small", "flop-small"])
def test_the_trees_of_another_solver(shared, name):
    (case,) = [
        c for c in tomllib.loads((shared / "subgames.toml").read_text())["subgame"] if c["name"] == name
    ]
    tree = tree_of(Subgame(**{key: case[key] for key in ("board", "pot", "stack", "ranges", "bet_sizes")}))
    assert np.count_nonzero(tree.ranges, axis=1).tolist() == case["holdings"]
    assert (tree.betting.decisions, tree.betting.endings) == (case["betting_nodes"], case["betting_lines"])
    values = Profile(tree).values()
    found = np.array([values.played[0], *values.best_responses]) + case["pot"] / 2
    assert found == pytest.approx([case["uniform_value"], *case["uniform_best_responses"]], abs=0.002)


def test_a_dead_ante_goes_to_the_winner():
    hand = Hand(Rules(stack=[60, 100], big_blind_ante=20), board="Kd8d3h2h9c", seed=0)
    while hand.street != "river":
        hand.play("call")
    ranges = [Range(text).weights for text in ("AsAh,4c4d", "QsQh")]
    root = Profile(PublicTree(hand, StreetSizes([]), ranges)).root
    assert root.play("check", "check").value_of(0, "AsAh") == pytest.approx(60)
    assert root.play("check", "check").value_of(0, "4c4d") == pytest.approx(0)
    assert root.play("all-in").move_values()[:, HOLDING_OF[43, 42]] == pytest.approx([0, 30])


@pytest.mark.parametrize("subgame", [TURN, pytest.param(FLOP, marks=pytest.mark.long)], ids=["turn", "flop"])
def test_boards_that_stand_for_others_change_nothing(subgame):
    solution = solve(subgame, until=1, threads=1)
    whole = tree_of(subgame, symmetric=False)
    assert len(solution.profile.tree.boards.listed) < len(whole.boards.listed)

    values = measure(whole, lambda node: same_node(solution, node).strategy)
    assert np.add(values.best_responses, 100) == pytest.approx(solution.best_response_values, abs=1e-3)


def test_a_walk_adds_up():
    root = solve(TURN, until=1).root
    called = root.play("raise 100", "call")
    assert (called.kind, called.pot, called.history) == ("deal", 400, ["raise 100", "call"])
    cards = [card for card in range(52) if card not in called.cards]
    rivers = [called.deal(format_cards([card])) for card in cards]
    assert sum(river.chance for river in rivers) == pytest.approx(called.chance)
    mean = sum(river.chance * river.value_of(1) for river in rivers) / called.chance
    assert mean == pytest.approx(called.value_of(1), 1e-4)

    river = called.deal("As")
    assert (river.hand().board, river.hand().pot, river.moves) == ("Kd8d3h2hAs", 400, ["check", "raise 200"])
    assert river.value_of(0) + river.value_of(1) == pytest.approx(400, 1e-4)
    mixed = (river.strategy * river.move_values()).sum(axis=0)
    assert mixed == pytest.approx(river.values(0), abs=0.01, nan_ok=True)
    assert river.move_values(best=True).max(axis=0) == pytest.approx(
        river.values(0, True), abs=0.01, nan_ok=True
    )
    assert np.isnan(river.strategy[:, HOLDING_OF[51, 50]]).all()
    assert not np.isnan(river.strategy[:, HOLDING_OF[49, 50]]).any()


def test_an_all_in_is_worth_its_equity():
    all_in = Profile(tree_of(FLOP)).root.play("all-in", "call")
    assert all_in.value_of(0, "AsAh") == pytest.approx(400 * equity(["AsAh", "AKs,99"], "Kd8d3d")[0])


def test_bad_walks():
    root = Profile(tree_of(TURN)).root
    with pytest.raises(IllegalMoveError, match="Choose from: check, raise 100, raise 300"):
        root.play("raise 150")
    with pytest.raises(InputError, match="No cards are due"):
        root.deal("As")
    with pytest.raises(InputError, match="not 'Kd'"):
        root.play("check", "check").deal("Kd")
    with pytest.raises(InputError, match="cannot hold '72o'"):
        root.strategy_of("72o")


@pytest.mark.parametrize("answer", [np.ones((2, 2)), np.ones((3, 1326)), np.full((3, 1326), np.nan)])
def test_bad_strategies(answer):
    with pytest.raises(InputError, match="The strategy at"):
        Profile.of(tree_of(RIVER), lambda node: answer)
