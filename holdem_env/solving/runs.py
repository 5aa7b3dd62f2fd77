"""`solve`, from its settings to a solution."""

import math
from collections.abc import Callable
from typing import Any

from holdem_env.core.deck import checked_seed
from holdem_env.core.rules import Rules
from holdem_env.ranges.subgame import Subgame, subgame_rules
from holdem_env.solving.bet_sizes import SizesByStreet, StreetSizes
from holdem_env.solving.cfr import Solver, checked_target
from holdem_env.solving.games import SolverGame
from holdem_env.solving.random_boards import RandomBoardsSolution, on_board, summary
from holdem_env.solving.solution import Solution
from holdem_env.support.errors import InputError
from holdem_env.support.interrupts import Interrupted, is_ctrl_c
from holdem_env.support.progress import progress_bar

_RIVERS = 100  # The default sample of a random river. An earlier street takes far longer, and gets one board.


def solve(
    subgame: Any = None,
    *,
    until: float = 0.1,
    bet_sizes: SizesByStreet | None = None,
    raise_sizes: SizesByStreet | None = None,
    max_iterations: int | None = None,
    threads: int | None = None,
    boards: int | None = None,
    seed: int | None = None,
    progress: bool = False,
    **rules: Any,
) -> Any:
    """Finds strategies for both players that a best response can barely beat.

    >>> round(solve(variant="kuhn", until=0.01).values[0], 3)
    -0.056

    Args:
        subgame: A `Subgame`, a TOML file, "river" or "turn". Without one the whole game is solved, which
            needs a small `variant`.
        until: The exploitability to reach, in percent of the starting pot.
        bet_sizes: A street's first bets beside all-in, in pots: a list, or a dict with a list for some
            streets. The default is the subgame's.
        raise_sizes: The raises, in the same form. By default they are the street's bets.
        max_iterations: Stops after this many, even if `until` is not reached.
        threads: How many to use, which does not change the result. By default a large tree gets all cores.
        boards: How many to solve if the subgame's board is random: by default 100 rivers, or one earlier
            board.
        seed: Draws those boards.
        progress: Shows a bar with the exploitability on standard error.
        **rules: Settings of `Rules`, such as `variant="leduc"`, `big_blind` or `max_raises`.

    Returns:
        A `Solution`, or a `RandomBoardsSolution` if the subgame has no board.

    Raises:
        InputError: A setting cannot be used, there are more than two players, the tree does not fit in
            memory, or float32 cannot reach `until`.
        Interrupted: On Ctrl-C. Its `result` is the solution so far, with its true exploitability.
    """
    until, game = checked_target(until), _checked_game(subgame, bet_sizes, raise_sizes, rules)
    limits = {"until": until, "max_iterations": max_iterations}
    if game.subgame and game.subgame.board is None:
        seed, count = checked_seed(seed), _RIVERS if game.subgame.street == "river" else 1
        sample = game.subgame.sample_boards(count if boards is None else boards, seed)
        return _solve_sample(game, sample, seed, threads, progress, limits)
    if boards is not None:
        raise InputError("boards is for a subgame with a street in place of its board. Leave it out.")
    solver = Solver(game.tree(), threads)
    with progress_bar("Solving", progress) as report:
        return _run(game, solver, limits, report)


def _checked_game(subgame: Any, bets: Any, raises: Any, settings: dict[str, Any]) -> SolverGame:
    rules = Rules(**settings)
    if rules.num_players != 2:
        raise InputError(f"The solver is for two players, not {rules.num_players}.")
    if rules.shape.is_limit and (bets is not None or raises is not None):
        raise InputError(
            f"Every bet in {rules.variant} has a fixed size. Leave out bet_sizes and raise_sizes."
        )
    if subgame is None:
        return SolverGame(rules, None, StreetSizes(bets, raises))
    if "stack" in settings:
        raise InputError("A subgame has its own stack. Change it there, and leave out the setting.")
    subgame = Subgame.load(subgame)
    return SolverGame(subgame_rules(subgame, rules), subgame, StreetSizes(bets, raises, subgame.bet_sizes))


def _run(game: SolverGame, solver: Solver, limits: dict[str, Any], report: Callable[..., None]) -> Solution:
    def show(share: float, exploitability: float) -> None:
        figure = "" if math.isnan(exploitability) else f"exploitability {exploitability:.3g}% of the pot"
        report(share, figure)

    try:
        solver.run(**limits, report=show)
    except BaseException as error:
        if not is_ctrl_c(error):
            raise
        solver.check()
        raise Interrupted(Solution._of(game, solver)) from None
    return Solution._of(game, solver)


def _solve_sample(
    game: SolverGame,
    boards: list[str],
    seed: int,
    threads: int | None,
    progress: bool,
    limits: dict[str, Any],
) -> RandomBoardsSolution:
    results: list[dict[str, Any]] = []

    def so_far() -> RandomBoardsSolution:
        return RandomBoardsSolution(game, summary(boards, results) | {"seed": seed} | limits)

    with progress_bar("Solving", progress) as report:

        def show(share: float, remark: str) -> None:
            report((len(results) + min(share, 1)) / len(boards), remark)

        try:
            for board in boards:
                one = on_board(game, board)
                results.append(_run(one, Solver(one.tree(), threads), limits, show)._figures)
        except BaseException as error:
            if not is_ctrl_c(error) or not (results or isinstance(error, Interrupted)):
                raise
            results = results or [error.result._figures]  # type: ignore[attr-defined]
            raise Interrupted(so_far()) from None
    return so_far()
