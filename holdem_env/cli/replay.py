"""`holdem replay`: checks recorded hands against the engine."""

import collections
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from holdem_env.cli.flags import AsJson
from holdem_env.cli.output import counted, plain, print_json, say
from holdem_env.cli.saving import HTML, ReportFile, check_destination, save_report

if TYPE_CHECKING:
    from holdem_env.history import Replay


def command(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            readable=False, help="Files of hands (PHH, sites' exports, ACPC logs), or folders of them."
        ),
    ],
    as_json: AsJson = False,
    quiet: Annotated[
        bool,
        typer.Option(
            "--quiet",
            "-q",
            help="Leave out the hands that are ok and have no warning, and all but the first of an export's "
            "cancelled hands and of each other game.",
        ),
    ] = False,
    report: ReportFile = None,
    game: Annotated[Path | None, typer.Option(metavar="FILE", help="The game file of ACPC logs.")] = None,
) -> None:
    """Replay hand histories, and check their results.

    Prints a line for each hand, then a count of each status. Exits with 1 if any hand is a mismatch or an
    error.
    """
    from holdem_env.history.replaying import REPLAY_STATUSES, replay

    check_destination("--report", report, HTML)
    if report:
        from holdem_env.evaluation.report import contents, hand_sample

        kept = hand_sample.RecordedHands()
    counts, reasons, passed_over = collections.Counter[str](), collections.Counter[str](), 0
    for result in replay(paths, game=game):
        if report:
            kept.add(result)
        counts[result.status] += 1
        is_passed_over = result.status == "error" and bool(result.reason)
        passed_over += is_passed_over
        reasons[result.reason] += 1
        is_repeat = is_passed_over and reasons[result.reason] > 1  # Thousands of them would bury a fault.
        if quiet and (is_repeat or (result.status == "ok" and not result.warnings)):
            continue
        try:
            if as_json:
                print_json(_as_json(result), result.variant)
            else:
                print(_as_text(result))
        except BrokenPipeError:
            if not report:  # The report is still wanted when a reader such as `head` has gone.
                raise
    tally = ", ".join(f"{counts[status]:,} {status}" for status in REPLAY_STATUSES)
    if named := [f"{count:,} {plain(reason)}" for reason, count in reasons.most_common() if reason]:
        tally += f". Of those without a result: {', '.join(named)}"
    if 0 < passed_over == counts["error"] + counts["mismatch"]:
        tally += ". The errors are only hands that are not played here"
    try:
        (say if as_json else print)(f"{counted(counts.total(), 'hand')}: {tally}")
    finally:
        if report:
            save_report(context, report, contents.describe(kept))
    if counts["mismatch"] or counts["error"]:
        raise typer.Exit(1)


def _number(amount: int | Decimal | None) -> int | float | None:
    """An amount has at most 15 digits, so its float prints as exactly those."""
    if isinstance(amount, Decimal):
        return int(amount) if float(amount).is_integer() else float(amount)
    return amount


def _as_json(result: "Replay") -> dict[str, Any]:
    stacks, payoffs, net = result.finishing_stacks, result.payoffs, result.net_payoffs
    return {
        "source": result.source,
        "status": result.status,
        "variant": result.variant,
        "finishing_stacks": stacks and list(map(_number, stacks)),
        "payoffs": payoffs and list(map(_number, payoffs)),
        "net_payoffs": net and list(map(_number, net)),
        "rake": _number(result.rake),
        "players": result.players,
        "message": result.message,
        "reason": result.reason,
        "warnings": result.warnings,
        "line": result.line,
    }


def _as_text(result: "Replay") -> str:
    stacks = ["?" if stack is None else f"{Decimal(stack):f}" for stack in result.finishing_stacks or []]
    place = f" (line {result.line})" if result.key and result.status != "ok" else ""
    parts = [f"{result.status:<12}", result.source + place, " ".join(stacks), result.message]
    lines = ["  ".join(filter(None, parts)), *(f"{'':<14}Warning: {text}" for text in result.warnings)]
    return "\n".join(line if line.isprintable() else plain(line) for line in lines)
