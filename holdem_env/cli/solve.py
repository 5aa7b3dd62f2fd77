"""`holdem solve`: near-equilibrium strategies for a subgame or a small game."""

from pathlib import Path
from typing import Annotated, Any

import typer

from holdem_env.cli.flags import AsJson, number_list, rules_flags
from holdem_env.cli.output import counted, plain, print_json, print_table, say
from holdem_env.cli.saving import HTML, ReportFile, check_destination, check_different_files, save_report
from holdem_env.cli.stopping import result_so_far
from holdem_env.support.errors import InputError, quote

_SIZES = "N,N,...|STREET=N,N,..."


@rules_flags
def command(
    context: typer.Context,
    subgame: Annotated[
        str | None, typer.Option(metavar="FILE", help="A subgame's TOML file, or river or turn.")
    ] = None,
    board: Annotated[str | None, typer.Option(help="A board for a subgame that has only a street.")] = None,
    until: Annotated[
        float, typer.Option(metavar="PCT", help="The exploitability to reach, in percent of the pot.")
    ] = 0.1,
    bet_sizes: Annotated[
        list[str] | None,
        typer.Option(
            metavar=_SIZES,
            help="First bets beside all-in, in pots: 0.5,1 or river=1,2. Repeat it for other streets.  "
            "[default: the subgame's]",
        ),
    ] = None,
    raise_sizes: Annotated[
        list[str] | None, typer.Option(metavar=_SIZES, help="Raises, likewise.  [default: the street's bets]")
    ] = None,
    max_iterations: Annotated[int | None, typer.Option(help="Stop after this many in any case.")] = None,
    threads: Annotated[
        int | None, typer.Option(help="How many to use.  [default: one for each core]")
    ] = None,
    boards: Annotated[
        int | None, typer.Option(help="How many random boards to solve.  [default: 100 rivers, or 1]")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same random boards.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the solution, which is also an agent.")
    ] = None,
    as_json: AsJson = False,
    report: ReportFile = None,
    report_line: Annotated[
        str | None, typer.Option(metavar="LINE", help='Start the report here, such as "check, check, 2s".')
    ] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Solve a heads-up subgame, or Kuhn, Leduc or flop hold'em."""
    if subgame is None and (board or "variant" not in settings):
        raise InputError(
            "Say what to solve: --subgame FILE, river or turn, or --variant kuhn, leduc or flop."
        )
    sizes: dict[str, Any] = {
        "bet_sizes": _sizes("bet_sizes", bet_sizes),
        "raise_sizes": _sizes("raise_sizes", raise_sizes),
    }

    from holdem_env.evaluation.report.solution_tree import check_line, solution_page
    from holdem_env.solving import files, solve

    if out and out.is_file() and out.stat().st_size and not files.is_solution(out):
        raise InputError(f"--out would replace {str(out)!r}, which is no solution. Choose another name.")
    check_destination("--out", out, (".safetensors", out.suffix.lower() if out else ""))
    check_destination("--report", report, HTML)
    check_different_files(out=out, report=report)
    if report_line is not None and not report:
        raise InputError("--report-line says where a report starts. Add --report FILE.")
    chosen = _on_board(subgame, board) if board else subgame
    limits: dict[str, Any] = {"until": until, "max_iterations": max_iterations, "threads": threads}
    if report_line:  # One iteration gives the tree, so a wrong line does not cost a whole solve.
        check_line(solve(chosen, max_iterations=1, **sizes, **settings), report_line)
    with result_so_far(
        lambda: solve(chosen, boards=boards, seed=seed, progress=True, **limits, **sizes, **settings)
    ) as solution:
        if out:
            solution.save(out)
            say(f"Wrote {out}")
        try:
            if report:
                page = solution_page(solution, report_line or "")
                save_report(context, report, page, solution.to_dict().get("seed"))
        finally:
            if as_json:
                print_json(solution.to_dict())
            else:
                _print(solution)


def _on_board(source: str | None, board: str) -> Any:
    from holdem_env.core.cards import parse_cards
    from holdem_env.core.table import BOARD_SIZES, STREETS
    from holdem_env.ranges.subgame import Subgame

    subgame, given = Subgame.load(source), len(parse_cards(board))
    needed = BOARD_SIZES[STREETS.index(subgame.street)]
    if given != needed:
        raise InputError(
            f"A {subgame.street} has {needed} board cards, and --board {quote(board)} has {given}. To start "
            "on another street, give --subgame a TOML file with its board, pot, stack and ranges."
        )
    return subgame.on_board(board)


def _sizes(name: str, texts: list[str] | None) -> dict[str, Any] | None:
    """The sizes by street. Those without a street are for every street that is not named."""
    from holdem_env.core.variants import STREETS

    if not texts:
        return None
    given: dict[str, Any] = {}
    for text in texts:
        street, _, numbers = text.lower().rpartition("=")
        if street.strip() in given:
            raise InputError(
                f"--{name.replace('_', '-')} gives {quote(text)} for a street that has its sizes."
            )
        given[street.strip()] = number_list(name, numbers.removesuffix("all-in"))
    return (dict.fromkeys(STREETS, given.pop("")) if "" in given else {}) | given


def _print(solution: Any) -> None:
    from holdem_env.core.rules import Rules

    found = solution.to_dict()
    board = (found["subgame"] or {}).get("board")
    title = f"The subgame on {board}" if board else Rules(variant=found["rules"]["variant"]).shape.title
    if "boards" in found:
        shown = found["boards"][0] if len(found["boards"]) == 1 else f"seed {found['seed']}"
        title = f"The mean of {counted(len(found['boards']), 'random board')} ({shown})"
    interval = f" ± {found['ci95']:.2f}" if found.get("ci95") else ""
    rows = [
        (player, f"{value:,.4f}{interval}", f"{best:,.4f}")
        for player, value, best in zip(
            ("first", "second"), solution.values, solution.best_response_values, strict=True
        )
    ]
    print_table(("player", "value in chips", "with a best response"), rows, title)
    print(
        f"Exploitability: {solution.exploitability_pct:.3g}% of the pot, after "
        f"{counted(solution.iterations, 'iteration')} in {solution.seconds:.3g} s, "
        f"with {solution.memory_mb:,.2f} MB of arrays."
    )
    if "boards" not in found:
        shares = (f"{move} {share:.1%}" for move, share in solution.root.strategy_of().items())
        print(plain(f"The first move: {', '.join(shares)}."))
