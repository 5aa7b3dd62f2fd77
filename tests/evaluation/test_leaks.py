import json

import numpy as np
import pytest
from typer.testing import CliRunner

from holdem_env import Hand, Rules, Subgame
from holdem_env.agents.solved import SolutionAgent
from holdem_env.cli.app import app
from holdem_env.evaluation import endgame_best_response, evaluate, exact_exploitability, exact_value
from holdem_env.evaluation import local_best_response as lbr
from holdem_env.evaluation.leaks.played import HandEnd
from holdem_env.solving import Profile, solve

RIVER = Subgame(
    board="KsTh7s4d2c", pot=200, stack=300, ranges=["22+,A2s+,QJ,98s", "66+,AT+,KJ+,J9s,65s"], bet_sizes=[0.5]
)


def assert_adds_up(leaks, whole):
    for split in leaks.by_street, leaks.by_line, leaks.by_board:
        assert sum(part.bb_per_100 for part in split) == pytest.approx(whole, abs=1e-3)


def spoiled(solution, history, board, share):
    """The solution's agent, but at one spot it also folds this share of what should go on."""

    def strategy(node):
        own = solution.root
        for step in reversed([*_path(node)]):
            own = own.deal(step) if own.kind == "deal" else own.play(step)
        shares = np.nan_to_num(own.strategy)
        if node.history == history and node.board.startswith(board):
            shares = shares * (1 - share)
            shares[node.moves.index("fold")] += share
        return shares

    return SolutionAgent.of(Profile.of(solution.profile.tree, strategy))


def _path(node):
    while node.parent:
        yield node.board if node.parent.kind == "deal" else node.history[-1]
        node = node.parent


def test_a_planted_leak_is_named_first_with_its_figures():
    solution = solve(RIVER, until=0.01)
    node = solution.root.play("check", "raise 100")
    right = np.nan_to_num(node.strategy[0]) @ node.ranges[0] / node.ranges[0].sum()
    folds = right + (1 - right) / 2
    result = exact_exploitability(spoiled(solution, node.history, "", 0.5), subgame=RIVER, leaks=True)
    first, second, *_ = result.leaks.by_line
    assert first.name == "river: facing a half-pot bet after checking"
    assert first.words.startswith(f"Folds {folds:.0%} to a half-pot river bet after checking, where ")
    assert (first.agent[0], first.solver[0]) == (
        pytest.approx(folds, abs=1e-3),
        pytest.approx(right, abs=0.02),
    )
    assert first.bb_per_100 == pytest.approx(result.bb_per_100, rel=0.2)
    assert second.bb_per_100 < 0.05 * first.bb_per_100
    assert first.ci95 is None
    spot = result.leaks.spots[0]
    assert (spot.history, spot.board, spot.pot, spot.moves[0]) == (node.history, RIVER.board, 300, "fold")
    assert 100 * spot.cost_bb * spot.chance / 2 == pytest.approx(first.bb_per_100, rel=1e-3)
    assert_adds_up(result.leaks, result.bb_per_100)


def test_a_leak_planted_in_the_second_round_of_leduc():
    history = ["check", "check", "check", "raise 4"]
    result = exact_exploitability(
        spoiled(solve(variant="leduc"), history, "Q", 0.9), variant="leduc", leaks=True
    )
    assert result.leaks.by_line[0].name == "second round: facing a bet after checking"
    assert result.leaks.by_street[0].name == "second round"
    assert (result.leaks.spots[0].history, result.leaks.spots[0].board[0]) == (history, "Q")
    assert_adds_up(result.leaks, result.bb_per_100)


@pytest.mark.parametrize(
    ("agent", "game"),
    [("random", {"variant": "kuhn"}), ("random", {"variant": "leduc"}), ("all-in", {"stack": 200})],
)
def test_the_rest_is_what_the_response_wins_from_the_solver(agent, game):
    """The lines are summed one by one, and the rest is worked out here in quite another way."""
    result = exact_exploitability(agent, leaks=True, **game)
    solver = "push-fold-nash" if "stack" in game else solve(until=0.01, **game).agent
    lines = sum(part.bb_per_100 for part in result.leaks.by_line if not part.is_rest)
    from_solver = exact_value(result.best_response, solver, **game).bb_per_100
    assert lines + from_solver == pytest.approx(result.bb_per_100, rel=0.01)
    assert from_solver < -0.05 * result.bb_per_100


def test_an_endgame_has_intervals_and_the_same_rate_with_leaks_as_without():
    game = {"spots": 6, "seed": 0, "stack": 100}
    result = endgame_best_response("always-call", leaks=True, **game)
    assert result.bb_per_100 == endgame_best_response("always-call", **game).bb_per_100
    assert_adds_up(result.leaks, result.bb_per_100)
    first = result.leaks.by_line[0]
    assert first.words.startswith(("Folds 0% to an all-in", "Calls 100%"))
    assert 0 < first.ci95 < first.bb_per_100


@pytest.mark.long
@pytest.mark.parametrize("board", ["KsTh7s4d", "KsTh7s"])
def test_earlier_streets_add_up(board):
    subgame = Subgame(board=board, pot=200, stack=200, ranges=["TT+,AK", "99+,AQ+"], bet_sizes=[])
    result = exact_exploitability("always-call", subgame=subgame, leaks=True)
    assert_adds_up(result.leaks, result.bb_per_100)
    assert bool(result.leaks.spots) == (len(board) == 8)


def test_lbr_splits_its_winnings_by_how_hands_end():
    folder = lbr("always-fold", hands=100, seed=0)
    assert [(part.words, part.bb_per_100, part.ci95) for part in folder.leaks.by_line] == [
        ("Folds 100% of 50 times to a preflop raise", 50, 0),
        ("", 25, 0),
    ]
    result = lbr("loose-passive", hands=60, seed=0)
    assert_adds_up(result.leaks, result.bb_per_100)
    played = sum(part.bb_per_100 for part in result.leaks.by_line if not part.is_rest)
    assert played == pytest.approx(result.raw_bb_per_100, abs=1e-3)


def test_a_split_that_is_only_noise_says_so():
    result = evaluate(
        ["always-call", "always-call"], hands=200, seed=1, duplicate=False, estimator="raw", leaks=True
    )
    assert "The split by board is only noise: every interval holds 0." in result.leaks.notes
    assert result.leaks.by_street[0].ci95 == pytest.approx(result.agents[0].ci95)


def test_a_larger_table_adds_up():
    result = evaluate(["random", "random"], hands=300, seed=0, num_players=5, estimator="raw", leaks=True)
    assert_adds_up(result.leaks, result.agents[0].bb_per_100)
    assert not any("raises" in part.name or "blinds" in part.name for part in result.leaks.by_line)


@pytest.mark.parametrize(
    ("players", "moves", "line"),
    [
        (2, "call, check, check, raise 20, fold", "flop: folds to a half-pot bet after checking"),
        (2, "call, check, raise 40, fold", "flop: makes a pot-sized bet, and the exploiter folds"),
        (2, "all-in, call", "preflop: calls an all-in raise"),
        (3, "raise 60, call, fold, check, raise 500, fold", "flop: folds to an oversized bet after checking"),
        (3, "fold, all-in, call", "preflop: makes no raise, and the exploiter folds"),
    ],
)
def test_how_a_hand_ends(players, moves, line):
    hand = Hand(Rules(num_players=players), seed=0)
    for move in moves.split(", "):
        hand.play(move)
    end = HandEnd(hand, 0)
    assert f"{end.street}: {end.line}" == line


def test_the_command_prints_and_reports_leaks(tmp_path):
    command, page = ["exploit", "always-call", "--method", "exact", "--variant", "kuhn"], tmp_path / "a.html"
    assert "Folds 0% to a first-round bet" in CliRunner().invoke(app, command).stdout
    figures = json.loads(CliRunner().invoke(app, [*command, "--json", "--report", str(page)]).stdout)
    assert sum(part["bb_per_100"] for part in figures["leaks"]["by_line"]) == pytest.approx(
        figures["bb_per_100"]
    )
    assert figures["leaks"]["spots"][0]["words"] in page.read_text()
    assert json.loads(CliRunner().invoke(app, [*command, "--json", "--no-leaks"]).stdout)["leaks"] is None
