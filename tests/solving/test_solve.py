import copy
import dataclasses
import itertools
import json
import os
import pickle
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from holdem_env import Hand, InputError, Rules, Subgame, Views, agents, solving
from holdem_env.agents.solved import SolutionAgent
from holdem_env.evaluation import evaluate
from holdem_env.solving import Interrupted, PublicTree, Solver, measure, solve
from holdem_env.solving.schedule import SETTLE
from tests.solving.subgames import FLOP, RIVER, TURN
from tests.solving.test_profile import same_node, tree_of

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def turn():
    return solve(TURN, threads=1)


@pytest.mark.parametrize(("variant", "value"), [("kuhn", -1 / 18), ("leduc", -0.085606424)])
def test_the_values_of_the_small_games(variant, value):
    solution = solve(variant=variant, until=0.005, threads=1)
    assert solution.exploitability_pct <= 0.005
    assert solution.values == pytest.approx([value, -value], abs=2e-5)


def test_the_value_that_a_linear_program_gives():
    solution = solve(RIVER, until=0.001)
    assert solution.values == pytest.approx([102.498641, 97.501359], abs=0.001)
    assert solution.best_response_values[0] > 102.4986 > 200 - solution.best_response_values[1]


@pytest.mark.parametrize(
    ("name", "until"),
    [
        ("river-small", 0.002),
        ("river-any-two", 0.002),
        pytest.param("turn-small", 0.002, marks=pytest.mark.long),
        pytest.param("flop-small", 0.05, marks=pytest.mark.long),
    ],
)
def test_the_values_and_memory_of_another_solver(shared, name, until):
    (case,) = [
        c for c in tomllib.loads((shared / "subgames.toml").read_text())["subgame"] if c["name"] == name
    ]
    subgame = {key: case[key] for key in ("board", "pot", "stack", "ranges", "bet_sizes")}
    solution = solve(subgame, until=until, threads=1)
    assert case["value_bounds"][0] <= solution.values[0] <= case["value_bounds"][1]
    assert solution.memory_mb <= case["memory_mb"]


@pytest.mark.parametrize("keep", [False, True])
def test_no_thread_writes_to_a_row_that_another_reads(keep):
    """Only the first board's rows are shared, and a race for them would seldom show in a result."""
    schedule = tree_of(dataclasses.replace(FLOP, stack=900, bet_sizes=[1])).schedule(keep)
    later = schedule.steps[schedule.spans[1, 0] :]
    first_child = later["first_child"][0]
    first_ending = later["slot"][later["kind"] == SETTLE][0] * 3 * 16
    assert schedule.child_rows[first_child:].min() >= schedule.first_rows
    assert schedule.ending_rows[first_ending:].min() >= schedule.first_rows


@pytest.mark.parametrize("subgame", [TURN, FLOP], ids=["turn", "flop"])
def test_threads_do_not_change_the_result(subgame):
    one, three = (solve(subgame, max_iterations=12, threads=threads) for threads in (1, 3))
    assert one.iterations == three.iterations == 12
    assert one.values == three.values
    for part in itertools.product(range(len(one.profile.tree.boards.listed)), (0, 1)):
        assert np.array_equal(one.profile.weights_on(*part), three.profile.weights_on(*part))


def test_sizes_by_street_and_for_raises():
    subgame = dataclasses.replace(TURN, stack=5000)
    sizes = dict(bet_sizes={"river": [0.25, 2]}, raise_sizes={"turn": [3]})
    root = solve(subgame, max_iterations=1, max_raises=2, **sizes).root
    assert root.moves == ["check", "raise 100", "raise 5000"]
    assert root.play("raise 100").moves == ["fold", "call", "raise 1300", "raise 5000"]
    river = root.play("check", "check").deal("As")
    assert river.moves == ["check", "raise 50", "raise 400", "raise 5000"]
    assert river.play("raise 50").moves == ["fold", "call", "raise 125", "raise 650", "raise 5000"]
    assert river.play("raise 50", "raise 125").moves == ["fold", "call"]


def asked(agent):
    """An agent's answers as a strategy."""

    def strategy(node):
        live = node.ranges[node.player] > 0
        hole = np.pad(node.holdings[live], [(0, 0), (0, 2 - node.holdings.shape[1])], constant_values=-1)
        hand = node.hand()
        moves, shares = agent.policy(Views.of(hand).with_hole(hole))
        moves[moves == agents.CALL] = agents.CALL if hand.to_call else agents.CHECK
        answer = np.zeros((len(node.moves), len(live)))
        answer[:, live] = [(shares * (moves == move)).sum(axis=1) for move in node.line.moves]
        return answer

    return strategy


def test_the_agent_is_as_exploitable_as_the_solver_said(turn, tmp_path):
    turn.agent.save(tmp_path / "turn.safetensors")
    values = measure(tree_of(TURN, symmetric=False), asked(agents.load(tmp_path / "turn.safetensors")))
    assert 100 * values.exploitability / 200 == pytest.approx(turn.exploitability_pct, abs=1e-4)
    assert values.played[0] + 100 == pytest.approx(turn.values[0], abs=1e-3)


def test_the_agent_of_leduc_and_a_best_response_to_it():
    solution = solve(variant="leduc", until=1)
    tree = PublicTree(Hand(Rules(variant="leduc")), solving.StreetSizes(), symmetric=False)
    values = measure(tree, asked(solution.agent))
    assert values.best_responses == pytest.approx(solution.best_response_values, abs=1e-5)
    responder = SolutionAgent.of(solution.profile.best_response(1))
    assert measure(tree, asked(responder)).played[1] == pytest.approx(values.best_responses[1], abs=1e-5)


def test_the_agent_meets_any_bet_with_a_legal_move(turn):
    rng = np.random.default_rng(0)
    for seed in range(150):
        hole = [str(rng.choice(["AsAh", "7c6c", "5c4s"])), str(rng.choice(["AcKc", "8c8s", "9c9s"]))]
        hand = Hand.from_street("turn", 200, 300, board=TURN.board, hole=hole, seed=seed)
        while not hand.is_over:
            strategy = turn.agent.strategy(hand)  # It raises an error for an illegal move.
            assert sum(strategy.values()) == pytest.approx(1)
            hand.play(str(rng.choice(hand.legal_moves(rng.integers(20, 301, 3))[bool(hand.to_call) :])))


def test_the_agent_takes_a_bet_for_the_nearest_in_its_tree(turn):
    hand = Hand.from_street("turn", 200, 300, board=TURN.board, hole=["AsAh", "QdJd"])
    hand.play("raise 87")
    solved = turn.root.play("raise 100").strategy_of("QdJd")
    assert turn.agent.strategy(hand) == pytest.approx({move: p for move, p in solved.items() if p})


@pytest.mark.parametrize(
    ("hand", "message"),
    [
        (lambda: Hand(), "subgame on Kd8d3h2h"),
        (lambda: Hand(Rules(variant="leduc")), "cannot play leduc"),
        (lambda: Hand.from_street("turn", 200, 900, board=TURN.board), "400 and 400 chips"),
    ],
)
def test_the_agent_refuses_another_game(turn, hand, message):
    with pytest.raises(InputError, match=message):
        turn.agent.strategy(hand())


def test_a_solution_survives_a_file_and_copies(turn, tmp_path):
    turn.save(tmp_path / "turn")
    hand = turn.root.play("check", "check").deal("As").hand()
    views = Views.of(hand).with_hole("AcAd")
    for again in (solving.load(tmp_path / "turn"), pickle.loads(pickle.dumps(turn))):
        assert json.dumps(again.to_dict()) == json.dumps(turn.to_dict())
        assert again.profile.values() == turn.profile.values()
        assert np.array_equal(copy.deepcopy(again.agent).policy(views), turn.agent.policy(views))


@pytest.mark.parametrize("name", ["leduc", "turn"])
def test_the_first_version_of_the_format_still_holds_its_strategies(name):
    stored = solving.load(SAMPLES / f"solution-{name}-v1.safetensors")
    played = measure(stored.profile.tree, asked(agents.load(SAMPLES / f"solution-{name}-v1.safetensors")))
    gain = (sum(stored.best_response_values) - sum(stored.values)) / 2
    assert played.exploitability == pytest.approx(gain, rel=1e-3)


def test_the_first_version_of_the_format_still_holds_its_random_boards():
    stored = solving.load(SAMPLES / "solution-rivers-v1.safetensors")
    values = [stored.on_board(board).values[0] for board in stored.boards]
    assert (len(values), np.mean(values)) == (5, pytest.approx(stored.values[0], abs=1))


def test_bad_files(turn, tmp_path):
    turn.save(file := tmp_path / "turn")
    tensors, whole = safetensors.numpy.load_file(file), file.read_bytes()
    with safetensors.safe_open(file, "numpy") as opened:
        metadata = opened.metadata()
    for content, message in [
        (whole[:-100], "damaged"),
        (safetensors.numpy.save(tensors, metadata | {"format_version": "2"}), "Upgrade"),
        (safetensors.numpy.save(tensors, {}), "no solution"),
        (safetensors.numpy.save(tensors | {"river.moves.0": np.zeros(1)}, metadata), "not that of its game"),
        (safetensors.numpy.save(tensors | {"turn.strategy.1": np.zeros(1)}, metadata), "turn.strategy.1"),
    ]:
        file.write_bytes(content)
        with pytest.raises(InputError, match=message):
            solving.load(file)


def test_random_boards(tmp_path):
    subgame = dataclasses.replace(RIVER, board=None)
    solution = solve(subgame, boards=30, seed=1, until=0.5)
    values = [solution.on_board(board).values[0] for board in solution.boards]
    assert solution.boards == subgame.sample_boards(30, seed=1)
    assert solution.values[0] == pytest.approx(np.mean(values))
    assert solution.ci95 == pytest.approx(2.04523 * np.std(values, ddof=1) / 30**0.5, rel=1e-5)
    solution.save(tmp_path / "rivers")
    played = measure(tree_of(RIVER), asked(agents.load(tmp_path / "rivers")))
    assert 0 < 100 * played.exploitability / 200 <= 0.5


def test_ctrl_c_gives_the_solution_so_far_with_its_true_exploitability(monkeypatch):
    learn = Solver._learn

    def interrupted(solver, *arguments):
        learn(solver, *arguments)
        if solver.iterations > 10:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Solver, "_learn", interrupted)
    with pytest.raises(Interrupted) as stop:
        solve(TURN, until=0.001, threads=2)
    solution = stop.value.result
    assert solution.exploitability_pct == pytest.approx(solution.profile.values().exploitability / 2)
    assert 0.001 < solution.exploitability_pct < solve(TURN, max_iterations=10).exploitability_pct


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (dict(subgame=RIVER, until=1e-7), "float32.*at least 0.0001"),
        (dict(subgame=RIVER, until=0), "float32"),
        (dict(subgame=RIVER, until=float("nan")), "until"),
        (dict(subgame=dataclasses.replace(RIVER, ranges=["AsAh,JcJd:1e-9", "AsAd"])), "nearly exclude"),
        (dict(subgame=RIVER, num_players=3), "two players, not 3"),
        (dict(subgame=RIVER, stack=50), "own stack"),
        (dict(subgame=RIVER, ante=5), "ante=5 has no meaning"),
        (dict(subgame=RIVER, variant="leduc"), "no meaning in leduc"),
        (dict(subgame=RIVER, threads=0), "threads"),
        (dict(subgame=RIVER, boards=3), "boards"),
        (dict(subgame=RIVER, bet_sizes={"rivr": [1]}), "Did you mean 'river'"),
        (dict(subgame=RIVER, bet_sizes=[1, 0.5]), "must rise"),
        (dict(variant="leduc", bet_sizes=[1]), "fixed size"),
        (dict(variant="leduk"), "Did you mean 'leduc'"),
        (dict(), "Solve a subgame"),
        (dict(variant="limit"), "Solve a subgame"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        solve(**settings)


def test_a_tree_that_will_not_fit_is_refused_with_its_size_and_a_remedy():
    deep = Subgame(board="Kd8c3h", pot=100, stack=10_000, bet_sizes=[0.5, 1, 2])
    with pytest.raises(InputError, match=r"decisions on 2,402 boards would take [\d,.]+ GB.*fewer bet"):
        solve(deep)
    with pytest.raises(InputError, match=r"more than.*fewer bet"):
        solve(deep, bet_sizes=["min", 0.1, 0.2, 0.3, 0.5, 1])


@pytest.mark.parametrize(
    ("game", "unit", "hands"),
    [(dict(subgame=TURN), 20, 4000), (dict(variant="leduc"), 1, 40_000)],
    ids=["turn", "leduc"],
)
def test_the_agent_wins_in_the_arena_what_was_computed(game, unit, hands):
    solution = solve(until=1, **game)
    even = solving.Profile(solution.profile.tree)
    chips = 0
    for player in (0, 1):
        mixed = solving.Profile.of(
            even.tree, lambda node: same_node(solution, node).strategy, players=[player]
        )
        chips += mixed.values().played[player] / 2
    result = evaluate([solution.agent, SolutionAgent.of(even)], hands=hands, seed=0, **game).agents[0]
    assert result.bb_per_100 == pytest.approx(100 * chips / unit, abs=1.5 * result.ci95)
    assert result.bb_per_100 > 3 * result.ci95
    assert result.illegal_moves == 0


@pytest.mark.parametrize(
    ("changes", "value"),
    [
        (
            dict(board="Kd8d3h2h", street="turn", ranges=["AsAh", "KsKh"]),
            0,
        ),  # A river can empty either range.
        (dict(board="AsKsQsJsTs", ranges=["random", "22+"]), 100),
        (dict(ranges=["KhKd", "random"], stack=1), 200),
        (dict(ranges=["KhKd", "random"], pot=2 * 10**11, stack=9 * 10**11), 2 * 10**11),
    ],
    ids=["single holdings", "always a tie", "one chip", "huge"],
)
def test_odd_subgames(changes, value):
    subgame = dataclasses.replace(RIVER, **changes)
    solution = solve(subgame, until=0.01)
    assert solution.values[0] <= solution.best_response_values[0] + 1e-6 * subgame.pot
    assert solution.values[0] == pytest.approx(value, abs=2e-4 * subgame.pot)


def test_the_kernels_give_the_same_uncompiled():
    program = """
from holdem_env import solving
solution = solving.solve(variant="leduc", max_iterations=3, threads=2)
print(*solving.Profile(solution.profile.tree).values().best_responses, solution.exploitability_pct)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, timeout=300)
    expected = [2.0875, 2.659722, solve(variant="leduc", max_iterations=3).exploitability_pct]
    assert list(map(float, run.stdout.split())) == pytest.approx(expected, 1e-4), run.stderr
