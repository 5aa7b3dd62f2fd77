"""`holdem eval`: win rates with intervals."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from holdem_env.cli.flags import AsJson, QuestionBudget, game_flags
from holdem_env.cli.importing import import_for_good
from holdem_env.cli.output import (
    counted,
    plain,
    print_extra_questions,
    print_json,
    print_table,
    print_warnings,
    say,
    warn_of_illegal_moves,
    win_rate,
)
from holdem_env.cli.saving import HTML, ReportFile, check_destination, check_different_files, save_report
from holdem_env.cli.stopping import result_so_far
from holdem_env.support.errors import InputError
from holdem_env.support.files import write_atomically

if TYPE_CHECKING:
    from holdem_env.evaluation import ByHandNumber, Evaluation, RoundRobin

_Option = typer.Option
_ESTIMATORS = "auto (the best that is valid), aivat, aivat-light, chance, all-in or raw."
_PICTURES = (".png", ".pdf")
_STATISTICS = {
    "vpip": "VPIP",
    "preflop_raise": "pre-flop raise",
    "three_bet": "three-bet",
    "aggression": "aggression",
    "continuation_bet": "continuation bet",
    "fold_to_continuation_bet": "folds to one",
    "went_to_showdown": "reaches showdown",
    "won_at_showdown": "wins showdown",
}


@game_flags
def command(
    context: typer.Context,
    agents: Annotated[
        list[str],
        typer.Argument(
            help="Names, run folders, policy or ONNX files, module:name, file.py:name or acpc:CMD."
        ),
    ],
    hands: Annotated[
        int | None, _Option(help="Hands to play; with --until, the most.  [default: 10000]")
    ] = None,
    matches: Annotated[int | None, _Option(help="Play this many whole matches instead.")] = None,
    until: Annotated[
        float | None,
        _Option(help="Play until each interval is this narrow, in bb/100, share of wins or prize."),
    ] = None,
    seed: Annotated[int | None, _Option(help="The same seed gives the same figures.")] = None,
    estimator: Annotated[str, _Option(help=_ESTIMATORS)] = "auto",
    duplicate: Annotated[
        bool | None, _Option(help="Replay each deal in every seating.  [default: unless an agent has memory]")
    ] = None,
    round_robin: Annotated[
        bool, _Option("--round-robin", help="Play every pair, and rank the agents.")
    ] = False,
    stats: Annotated[bool, _Option("--stats", help="Show how each agent plays.")] = False,
    question_budget: QuestionBudget = None,
    as_json: AsJson = False,
    csv: Annotated[Path | None, _Option(metavar="FILE", help="Write the result as CSV.")] = None,
    report: ReportFile = None,
    plot: Annotated[
        Path | None,
        _Option(
            metavar="FILE", help="With --episode series, draw the win rate by hand number: .png or .pdf."
        ),
    ] = None,
    record: Annotated[Path | None, _Option(metavar="FILE", help="Add every hand to a .phhs file.")] = None,
    button: Annotated[int | None, _Option(help="Chosen spot: the seat with the button.")] = None,
    hole: Annotated[
        str | None, _Option(help="Chosen spot: the cards of each seat, such as AsAh,????.")
    ] = None,
    board: Annotated[str | None, _Option(help="Chosen spot: the first board cards, such as KsTh7s.")] = None,
    moves: Annotated[
        str | None, _Option(help="Chosen spot: the first moves, such as 'raise 60,call'.")
    ] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Measure agents against each other, in bb/100 with a 95% interval.

    The agents share one table. If --num-players leaves seats over, the last agent fills them. Each agent
    plays a chosen spot from every seat. Ctrl-C, SIGTERM or an agent's failure gives the result so far.
    """
    import_for_good("holdem_env.evaluation")
    from holdem_env import evaluation
    from holdem_env.evaluation.report.contents import describe

    check_destination("--csv", csv, (".csv",))
    check_destination("--report", report, HTML)
    check_different_files(record=record, csv=csv, report=report, plot=plot)
    if plot:
        _check_plot(plot, settings, round_robin)
    settings |= dict(hands=hands, until=until, seed=seed, estimator=estimator, duplicate=duplicate)
    settings |= dict(details=stats or report is not None, record=record, progress=True)
    settings["question_budget"] = question_budget
    if matches is not None:
        settings["matches"] = matches
    settings["options"] = dict(button=button, hole=_entries(hole), board=board, moves=_entries(moves))
    measure = evaluation.round_robin if round_robin else evaluation.evaluate
    with result_so_far(lambda: measure(agents, **settings)) as result:
        # The files come first, since printing fails once a reader such as `head` has gone.
        try:
            if csv:
                write_atomically(csv, result.to_csv().encode(errors="replace"))
            if report:
                save_report(context, report, describe(result), result.seed)
            if plot:
                _save_plot(plot, result)
        finally:
            if as_json:
                print_json(result.to_dict())
            else:
                (_print_round_robin if round_robin else _print_rates)(result)
                if stats:
                    _print_statistics(result.agents)
                for agent in result.agents:
                    print_extra_questions(agent.name, agent.extra_questions)
            print_warnings(result.warnings, as_json)
            for agent in result.agents:
                warn_of_illegal_moves(agent.name, agent.illegal_moves, agent.decisions)


def _check_plot(path: Path, settings: dict[str, Any], round_robin: bool) -> None:
    if path.suffix.lower() not in _PICTURES:
        raise InputError(f"--plot writes a .png or a .pdf file, not {str(path)!r}. Try --plot series.png.")
    check_destination("--plot", path, _PICTURES)
    if round_robin or settings.get("episode") != "series" or settings.get("max_hands") == 1:
        raise InputError(
            "--plot draws the win rate by a hand's number in its series. Give it --episode series, with "
            "--max-hands of 2 or more, and no --round-robin."
        )
    if not importlib.util.find_spec("matplotlib"):
        raise InputError(
            "--plot needs Matplotlib: pip install matplotlib. --report draws the same without it."
        )


def _save_plot(path: Path, result: "Evaluation") -> None:
    from holdem_env.support.figures import picture

    write_atomically(path, picture(result.figure(), path.suffix.lower()[1:]))
    say(f"Wrote {path}")


def _entries(text: str | None) -> list[str] | None:
    return None if text is None else [entry.strip() for entry in text.split(",")]


def _notes(result: "Evaluation | RoundRobin") -> str:
    """How to read the figures."""
    from holdem_env.evaluation.results import unit_of

    unit = unit_of(result.settings)
    return "Intervals are 95%." + (f" Rates are in {unit}." if unit != "big blinds" else "")


def _print_rates(result: "Evaluation") -> None:
    from holdem_env.evaluation.results import prize_in_words

    headings = ["agent", f"bb/100 ({result.estimator})", "raw bb/100"]
    rows = [
        [
            f"{agent.name} ({agent.seats} seats)" if agent.seats > 1 else agent.name,
            win_rate(agent.bb_per_100, agent.ci95),
            win_rate(agent.raw_bb_per_100, agent.raw_ci95),
        ]
        for agent in result.agents
    ]
    played = f"{result.hands:,} hands"
    if result.matches:
        played = f"{result.matches:,} matches ({played})"
        headings.append("matches won")
        for row, agent in zip(rows, result.agents, strict=True):
            row.append(f"{agent.win_share:.1%} ± {agent.win_share_ci95:.1%}")
    if result.settings["episode"] == "series":
        played += f" in series of {result.settings['max_hands']:,}"
    deals = "duplicate" if result.duplicate else "independent"
    print_table(headings, rows, f"{played}, {deals} deals, seed {result.seed}. {_notes(result)}")
    if payouts := result.settings.get("payouts"):
        print()
        print_table(
            ("agent", "mean prize"), [(agent.name, prize_in_words(agent, payouts)) for agent in result.agents]
        )
    if result.matches_cut_off:
        print(f"{result.matches_cut_off:,} matches reached --max-hands, and went to the chip leader.")
    if result.by_hand_number:
        _print_early_and_late(result.by_hand_number)


def _print_early_and_late(rates: "ByHandNumber") -> None:
    hands = counted(rates.quarter, "hand")
    rows = [
        (
            agent.name,
            win_rate(agent.early, agent.early_ci95),
            win_rate(agent.late, agent.late_ci95),
            win_rate(agent.gain, agent.gain_ci95),
        )
        for agent in rates.agents
    ]
    print()
    print_table(("bb/100 in a series", f"first {hands}", f"last {hands}", "gain"), rows)


def _print_round_robin(result: "RoundRobin") -> None:
    from holdem_env.evaluation.league import HOW_RANKS_WORK

    rows = []
    for agent in result.ranking:
        mean, raw = win_rate(agent.bb_per_100, agent.ci95), win_rate(agent.raw_bb_per_100, agent.raw_ci95)
        rows.append((agent.name, agent.rank, mean, raw, len(agent.beats)))
    title = f"{result.hands:,} hands, seed {result.seed}. {_notes(result)}"
    print_table(("agent", "rank", f"mean bb/100 ({result.estimator})", "raw bb/100", "beats"), rows, title)
    print(HOW_RANKS_WORK, *map(plain, result.verdicts), sep="\n")
    _print_cross_table(result)


def _print_cross_table(result: "RoundRobin") -> None:
    rates, widths = result.cross_table["bb_per_100"], result.cross_table["ci95"]
    names = {result.agents.index(agent): agent.name for agent in result.ranking}
    for start in range(0, len(names), 3):  # Three columns of figures fit a terminal.
        others = list(names)[start : start + 3]
        rows = [
            (name, *(win_rate(rates[own][other], widths[own][other]) for other in others))
            for own, name in names.items()
        ]
        print()
        print_table(("bb/100 against", *(names[other] for other in others)), rows)


def _print_statistics(agents: list[Any]) -> None:
    for start in range(0, len(agents), 3):
        names = [agent.name for agent in agents[start : start + 3]]
        columns = [agent.statistics for agent in agents[start : start + 3]]
        rows = []
        for name, label in _STATISTICS.items():
            shares = [getattr(column, name) for column in columns]
            rows.append([label, *("-" if share is None else f"{share:.1%}" for share in shares)])
        for position in dict.fromkeys(name for column in columns for name in column.by_position):
            seats = [column.by_position.get(position) for column in columns]
            rates = [win_rate(seat.bb_per_100, seat.ci95) if seat else "-" for seat in seats]
            rows.append([f"bb/100 in {position}", *rates])
        print()
        print_table(("", *names), rows)
