import dataclasses
import json
import tomllib
import zlib

import numpy as np
import pytest

from holdem_env import Agent, Hand, InputError, Rules, Subgame, Views, agents, solving
from holdem_env.agents import CALL, FOLD
from holdem_env.encoding import Actions, get_encoder
from holdem_env.evaluation import (
    evaluate,
    exact_exploitability,
    exact_value,
)
from holdem_env.evaluation.exploiters.response import growth
from holdem_env.evaluation.exploiters.response.responses import Exploiter
from holdem_env.evaluation.exploiters.response.starts import Start
from holdem_env.evaluation.exploiters.targets import load_target
from holdem_env.sim.game import Game
from tests.evaluation.players import REMEMBERS, SAMPLES, agent_that
from tests.solving.subgames import FLOP, RIVER, TURN


def network(observation, variant="no-limit", **settings):
    rng, size = np.random.default_rng(0), get_encoder(observation).space.low.size
    count = Game(variant=variant, **settings).actions.count
    layers = [
        (rng.normal(size=(16, size)) / 3, np.zeros(16)),
        (rng.normal(size=(count, 16)) / 2, np.zeros(count)),
    ]
    actions = Actions("menu", settings["bet_sizes"]) if settings else None
    return agents.Network(layers, observation=observation, variant=variant, actions=actions)


class Tabular(Agent):
    """Has a random policy of its own at each information set of a limit game. `sure` makes it a pure one."""

    def __init__(self, seed, sure=False):
        self.seed, self.sure = seed, sure

    def policy(self, views):
        moves = Actions("menu", ()).moves(views)
        keys = [zlib.crc32(row.tobytes()) for row in get_encoder("compact").encode(views)]
        weights = np.array([np.random.default_rng([self.seed, key]).random(3) for key in keys]) * (moves != 0)
        weights = weights == weights.max(axis=1, keepdims=True) if self.sure else weights
        return moves, weights / weights.sum(axis=1, keepdims=True)


class BetsByTheCards(Agent):
    """Its size tells its higher card's suit and the board's last card, so each board adds moves to a tree."""

    def policy(self, views):
        hole, last = views.hole.max(axis=1), views.board[:, 3:].max(axis=1)
        size = np.minimum(views.min_raise_to + 7 * (hole % 4 == 3) + last % 3, views.max_raise_to)
        bold = np.where((views.to_call == 0) & (size > 0), size, CALL)
        strong = np.where(hole >= 44, 0.8, 0.3)
        moves = np.stack([bold, np.where(views.to_call > 0, FOLD, CALL)], axis=1)
        return moves, np.stack([strong, 1 - strong], axis=1)


@pytest.mark.parametrize(
    ("variant", "exploitability", "values"),
    [("kuhn", 0.458333, [0.5, 0.416667]), ("leduc", 2.373611, [2.0875, 2.659722])],
)
def test_the_known_responses_to_uniform_play(variant, exploitability, values):
    result = exact_exploitability("random", variant=variant)
    assert result.best_response_values == pytest.approx(values, abs=1e-6)
    assert result.bb_per_100 / 100 == pytest.approx(exploitability, abs=1e-6)
    assert (result.ci95, result.cut_decisions, result.to_dict()["lower_bound"]) == (0, 0, False)


@pytest.mark.parametrize(("variant", "value"), [("kuhn", -1 / 18), ("leduc", -0.085606424)])
def test_a_solutions_agent_has_the_games_value_and_the_solvers_exploitability(variant, value):
    solution = solving.solve(variant=variant, until=0.02)
    result = exact_exploitability(solution.agent, variant=variant)
    assert result.best_response_values == pytest.approx(solution.best_response_values, abs=1e-5)
    values = exact_value(solution.agent, solution.agent, variant=variant).values
    assert values == pytest.approx([value, -value], abs=8e-4)


def test_a_subgames_solution_is_as_exploitable_as_the_solver_said():
    solution = solving.solve(subgame=RIVER, until=0.5)
    result = exact_exploitability(solution.agent, subgame=RIVER)
    assert result.pct_of_pot == pytest.approx(solution.exploitability_pct, abs=1e-3)


@pytest.mark.parametrize(
    ("variant", "sure"), [("kuhn", False), ("kuhn", True), ("leduc", False), ("leduc", True)]
)
def test_random_policies_are_as_exploitable_as_in_openspiel(variant, sure):
    pyspiel = pytest.importorskip("pyspiel")
    game, rules, agent = pyspiel.load_game(f"{variant}_poker"), Rules(variant=variant), Tabular(1, sure)
    deck, spots = ["Jc", "Qc", "Kc"] if variant == "kuhn" else ["Jc", "Jd", "Qc", "Qd", "Kc", "Kd"], {}

    def walk(state, cards, moves):
        if state.is_chance_node():
            for card in state.legal_actions():
                walk(state.child(card), [*cards, deck[card]], moves)
        elif not state.is_terminal():
            hand = Hand(rules, button=1, hole=cards[:2], board="".join(cards[2:]), seed=0)
            for move in moves:
                hand.play(move)
            spots[state.information_state_string()] = hand, state.legal_actions()
            for action, move in zip(state.legal_actions(), hand.legal_moves(), strict=True):
                walk(state.child(action), cards, [*moves, move])

    walk(game.new_initial_state(), [], [])
    moves, shares = agent.policy(Views.of([hand for hand, _ in spots.values()]))
    table = {
        name: list(zip(actions, own[listed != 0].tolist(), strict=True))
        for (name, (_, actions)), listed, own in zip(spots.items(), moves, shares, strict=True)
    }
    theirs = pyspiel.exploitability(game, table)
    assert exact_exploitability(agent, variant=variant).bb_per_100 / 100 == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize(
    "name", ["river-small", "river-any-two", "turn-small", pytest.param("flop-small", marks=pytest.mark.long)]
)
def test_the_peers_responses_to_uniform_play(shared, name):
    listed = tomllib.loads((shared / "subgames.toml").read_text("utf-8"))["subgame"]
    (fields,) = [fields for fields in listed if fields["name"] == name]
    subgame = {key: fields[key] for key in ("board", "pot", "stack", "ranges", "bet_sizes")}
    values = exact_exploitability("random", subgame=subgame).best_response_values
    assert values == pytest.approx(fields["uniform_best_responses"], abs=0.002)


@pytest.mark.parametrize(
    ("observation", "subgame"),
    [
        ("vector", TURN),
        ("strength", TURN),
        ("strength", dataclasses.replace(TURN, board="Kd8d3hKh")),
        pytest.param("strength", FLOP, marks=pytest.mark.long),
        pytest.param("vector", FLOP, marks=pytest.mark.long),
    ],
)
def test_a_network_is_as_exploitable_as_when_it_is_asked_node_by_node(observation, subgame):
    agent = network(observation, bet_sizes=list(subgame.bet_sizes))

    def strategy(node):
        held, shares = node.ranges[node.player] > 0, np.zeros((len(node.moves), len(node.holdings)))
        moves, probabilities = agent.policy(Views.of(node.hand()).with_hole(node.holdings[held]))
        shares[:, held] = probabilities[:, moves[0] != 0].T
        return shares

    start = Hand.from_street(subgame.street, subgame.pot, subgame.stack, board=subgame.board)
    ranges = [hands.weights for hands in subgame.ranges]
    tree = solving.PublicTree(start, solving.StreetSizes(subgame.bet_sizes), ranges, symmetric=False)
    values = solving.measure(tree, strategy)
    result = exact_exploitability(agent, subgame=subgame)
    assert np.subtract(result.values, 100) == pytest.approx(values.best_responses, abs=1e-3)
    played = exact_value(agent, agent, subgame=subgame)
    assert np.subtract(played.values, 100) == pytest.approx(values.played, abs=1e-3)


@pytest.mark.parametrize(
    ("agent", "game"),
    [
        (Tabular(2), {"variant": "leduc", "stack": [5, 9]}),
        pytest.param(BetsByTheCards(), {"subgame": TURN}, marks=pytest.mark.long),
        ("tight-aggressive", {"subgame": RIVER}),
        ("all-in", {"actions": "push-fold", "stack": [150, 260], "ante": 2}),
    ],
)
def test_the_response_wins_in_the_arena_what_was_computed(agent, game):
    result = exact_exploitability(agent, **game)
    played = evaluate([result.best_response, agent], hands=4000, seed=0, estimator="raw", **game).agents[0]
    assert played.bb_per_100 == pytest.approx(result.bb_per_100, abs=played.ci95)
    assert played.ci95 < result.bb_per_100 / 2
    assert played.illegal_moves == 0


@pytest.mark.parametrize(
    ("agent", "game"),
    [
        (Tabular(3, sure=True), {"variant": "leduc"}),
        ("heads-up-v1", {"subgame": RIVER}),
        (BetsByTheCards(), {"subgame": dataclasses.replace(TURN, stack=40)}),
        pytest.param("heads-up-v1", {"subgame": "river", "boards": 5, "seed": 1}, marks=pytest.mark.long),
        ("all-in", {"stack": [150, 260], "big_blind_ante": 20}),
    ],
)
def test_the_responses_exact_value_is_the_exploitability(agent, game):
    result = exact_exploitability(agent, **game)
    assert exact_value(result.best_response, agent, **game).values == pytest.approx(result.values, abs=1e-4)


def test_an_agent_that_plays_by_its_seats_number_is_judged_in_both():
    class Lopsided(Agent):
        def policy(self, views):
            return np.where((views.seat == 0) & (views.to_call > 0), FOLD, CALL), None

    each = [exact_exploitability(name, variant="kuhn").bb_per_100 for name in ("always-fold", "always-call")]
    assert exact_exploitability(Lopsided(), variant="kuhn").bb_per_100 == pytest.approx(np.mean(each))


def test_random_boards_are_each_exact_and_give_an_interval():
    subgame = Subgame(street="river", pot=200, stack=300, ranges=["22+,AK", "random"], bet_sizes=[1])
    result = exact_exploitability("heads-up-v1", subgame=subgame, boards=6, seed=4)
    boards = [subgame.on_board(board) for board in subgame.sample_boards(6, 4)]
    each = [exact_exploitability("heads-up-v1", subgame=board).bb_per_100 for board in boards]
    assert result.bb_per_100 == pytest.approx(np.mean(each))
    assert result.ci95 == pytest.approx(2.5706 * np.std(each, ddof=1) / 6**0.5, rel=2e-3)
    assert (result.boards, result.seed) == (6, 4)
    assert "6 boards are too few" in result.warnings[0]


def test_a_cut_tree_gives_a_lower_bound_and_says_so():
    whole, *cut = (exact_exploitability("heads-up-v1", subgame=RIVER, cut=size) for size in (0, 0.1, 1))
    assert whole.bb_per_100 > cut[0].bb_per_100 > cut[1].bb_per_100
    assert 0 == whole.cut_share < cut[0].cut_share < cut[1].cut_share <= 1
    assert cut[0].to_dict()["lower_bound"]
    won = exact_value(cut[1].best_response, "heads-up-v1", subgame=RIVER)
    assert won.bb_per_100 == pytest.approx(cut[1].bb_per_100)


def test_a_responses_nodes_hold_its_values_on_every_street():
    target = load_target(network("vector", bet_sizes=[0.5]), Game(subgame=TURN), "exact")
    hand, ranges = Start(1, (400, 400), (45, 25, 6, 2)).replay(target)
    response = Exploiter(target, solving.StreetSizes([0.5]), 0).respond(hand, ranges, 1)
    assert response.root.value_of(1) == pytest.approx(response.chips + 100)
    bet = response.root.play("raise 100")
    assert np.nanmax(np.abs(bet.move_values().max(axis=0) - bet.values(1))) < 1e-9
    deal = next(
        node
        for node in (*bet.children, *response.root.play("check").children)
        if node.kind == "deal" and node.chance
    )
    river = response.later(deal, "9c")
    assert (river.root.board, river.root.pot) == ("Kd8d3h2h9c", deal.pot)
    assert river.root.value_of(1) == pytest.approx(river.chips + deal.pot / 2)


@pytest.mark.long
def test_flop_holdem_in_the_arena():
    agent = network("strength", "flop")
    result = exact_exploitability(agent, variant="flop")
    played = evaluate([result.best_response, agent], variant="flop", hands=3000, seed=0, estimator="raw")
    assert played.agents[0].bb_per_100 == pytest.approx(result.bb_per_100, abs=played.agents[0].ci95)


def test_illegal_moves_are_replaced_with_a_warning_or_refused():
    class RaisesTooLittle(Agent):
        def policy(self, views):
            return np.ones(len(views), int), None

    result = exact_exploitability(RaisesTooLittle(), subgame=RIVER)
    assert result.values == pytest.approx(exact_exploitability("always-fold", subgame=RIVER).values)
    assert "illegal moves" in result.warnings[0]
    with pytest.raises(InputError, match="may choose 'raise 1'"):
        exact_exploitability(RaisesTooLittle(), subgame=RIVER, on_illegal="error")


READS_FIRST_CARD = agent_that(lambda views: (np.where(views.hole[:, 0] > 30, CALL, FOLD), None))
READS_FIRST_OF_FLOP = agent_that(lambda v: (np.where(v.board[:, 0] > v.board[:, 1], FOLD, CALL), None))


@pytest.mark.parametrize(
    ("agent", "settings", "reason"),
    [
        (REMEMBERS, {"variant": "leduc"}, "has memory"),
        (SAMPLES, {"subgame": RIVER}, "no probabilities"),
        (READS_FIRST_CARD, {"subgame": RIVER}, "in another order"),
        (READS_FIRST_OF_FLOP, {"variant": "flop"}, "in another order"),
        ("random", {"variant": "flop", "num_players": 3}, "two players, not 3"),
        ("random", {"variant": "limit"}, "too large.*'endgame'"),
        ("random", {"variant": "kuhn", "boards": 10}, "boards is for a subgame"),
        ("random", {"subgame": "river", "boards": 1}, "boards must be"),
        ("random", {"subgame": "river", "cut": 2}, "cut must be"),
        ("random", {"variant": "kuhn", "episode": "series"}, "single hands"),
        ("heads-up-v1", {"variant": "leduc"}, "cannot play leduc"),
    ],
)
def test_what_exact_cannot_judge_is_refused(agent, settings, reason):
    with pytest.raises(InputError, match=reason):
        exact_exploitability(agent, **settings)


def test_a_tree_that_is_too_large_is_refused_with_what_would_shrink_it(monkeypatch):
    monkeypatch.setattr(growth, "_MOST_QUESTIONS", 50_000)
    subgame = Subgame(board="Kd8c3h", pot=40, stack=980)
    with pytest.raises(InputError, match=r"more than 50,000 spots.*cut"):
        exact_exploitability("heads-up-v1", subgame=subgame)


def test_the_command_for_exact(holdem, tmp_path):
    status, out, _ = holdem("exploit", "random", "--method", "exact", "--variant", "leduc", "--json")
    figures = json.loads(out)
    assert (status, figures["ci95"], figures["lower_bound"]) == (0, 0, False)
    assert figures["best_response_values"] == pytest.approx([2.0875, 2.659722], abs=1e-6)
    flags = "--subgame", "river", "--boards", 5, "--cut", 0.5, "--report", tmp_path / "page.html"
    status, out, _ = holdem("exploit", "heads-up-v1", "--method", "exact", *flags)
    assert status == 0
    assert all(words in out for words in ("5 random boards", "% of the pot", "Rare lines were cut"))
    assert "Rare lines were cut" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.long
@pytest.mark.parametrize("flags", ["endgame", "endgame --from turn", "exact --subgame river"])
def test_the_default_flags(holdem, flags):
    status, out, _ = holdem("exploit", "tight-aggressive", "--method", *flags.split(), "--json")
    figures = json.loads(out)
    assert (status, figures["warnings"]) == (0, [])
    assert figures["bb_per_100"] > figures["ci95"] > 0
