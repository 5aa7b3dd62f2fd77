"""`holdem review`: what recorded decisions cost, against the solver."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from holdem_env.cli.flags import AsJson, QuestionBudget
from holdem_env.cli.output import counted, plain, print_json, print_warnings, say
from holdem_env.cli.stopping import result_so_far

if TYPE_CHECKING:
    from holdem_env.evaluation import PricedDecision, Review

_PLAYERS, _UNREAD = 20, 3  # the most that are shown


def command(
    paths: Annotated[list[Path], typer.Argument(readable=False, help="Files of hands, or folders of them.")],
    player: Annotated[str | None, typer.Option(help="Price only this player's decisions.")] = None,
    reference: Annotated[
        str | None,
        typer.Option(help="The agent whose play gives the ranges.  [default: heads-up or six-max]"),
    ] = None,
    subgame: Annotated[
        str | None, typer.Option(help="The subgame that the hands were played in, for its ranges.")
    ] = None,
    from_street: Annotated[
        str, typer.Option("--from", help="turn, or river, which is far quicker.")
    ] = "turn",
    until: Annotated[float, typer.Option(help="Solve to this exploitability, in percent of the pot.")] = 1.0,
    workers: Annotated[str, typer.Option(help="A number of processes, or all.")] = "1",
    question_budget: QuestionBudget = None,
    as_json: AsJson = False,
) -> None:
    """Price recorded turn and river decisions against the solver.

    Prints a line for each heads-up decision, then each player's total, what was skipped, and what the prices
    assume. With --json, all but the decisions go to standard error.
    """
    from holdem_env.evaluation import review

    def measure() -> "Review":
        return review(
            paths,
            player=player,
            reference=reference,
            subgame=subgame,
            from_street=from_street.lower(),
            until=until,
            workers=int(workers) if workers.isdecimal() else workers,
            progress=True,
            question_budget=question_budget,
        )

    with result_so_far(measure) as result:
        for decision in result.decisions:
            if as_json:
                print_json(decision.to_dict())
            else:
                print(plain(_as_text(decision)))
        for line in _summary(result):
            if as_json:
                say(line)
            else:
                print(plain(line))
        print_warnings(result.warnings, as_json)


def _as_text(decision: "PricedDecision") -> str:
    after = f" after {', '.join(decision.line)}" if decision.line else ""
    better = f" (best: {decision.best})" if round(decision.cost_bb, 2) > 0 else ""
    return (
        f"{decision.cost_bb:7.2f} bb  {decision.source}  {decision.player}, {decision.hole} on "
        f"{decision.board}{after}: {decision.move}{better}"
    )


def _summary(result: "Review") -> Iterator[str]:
    yield ""
    yield f"{counted(len(result.decisions), 'decision')} priced in {counted(result.hands, 'hand')}."
    for own in result.players[:_PLAYERS]:
        interval = "" if own.ci95 is None else f" ± {own.ci95:,.1f}"
        yield (
            f"  {own.name}: {own.cost_bb:,.2f} bb in {counted(own.decisions, 'decision')}, which is "
            f"{own.bb_per_100:,.1f}{interval} bb/100 over {counted(own.hands, 'hand')}"
        )
    if others := result.players[_PLAYERS:]:
        yield f"  and {counted(len(others), 'player')} with fewer decisions. --player picks one."
    if result.skipped:
        yield f"{counted(sum(result.skipped.values()), 'decision')} skipped:"
        yield from (f"  {count:,}: {reason}" for reason, count in result.skipped.items())
    if result.unread:
        yield f"Hands or files that could not be read: {len(result.unread):,}. holdem replay lists them."
        yield from (f"  {problem}" for problem in result.unread[:_UNREAD])
    yield f"The reference was asked {counted(result.extra_questions, 'extra question')}."
    yield "The prices assume this:"
    yield from (f"  {sentence}" for sentence in result.assumes)
