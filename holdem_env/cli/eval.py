"""`holdem eval`: win rates with intervals."""

from typing import Annotated, Any

import typer

from holdem_env.cli.flags import AsJson, game_flags
from holdem_env.cli.output import print_json, print_table


@game_flags
def command(
    agents: Annotated[
        list[str], typer.Argument(help="Built-in names, run folders, policy files or module:name.")
    ],
    hands: Annotated[int, typer.Option(help="Hands to play.")] = 20_000,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same figures.")] = None,
    estimator: Annotated[str, typer.Option(help="auto, raw or all-in.")] = "auto",
    as_json: AsJson = False,
    *,
    settings: dict[str, Any],
) -> None:
    """Measure agents against each other, in bb/100 with a 95% interval."""
    from holdem_env.evaluation import evaluate

    result = evaluate(agents, hands=hands, seed=seed, estimator=estimator, progress=True, **settings)
    if as_json:
        print_json(result.to_dict())
        return
    rows = [
        (a.name, f"{a.bb_per_100:+.1f} ± {a.ci95:.1f}", f"{a.raw_bb_per_100:+.1f} ± {a.raw_ci95:.1f}")
        for a in result.agents
    ]
    print_table(("agent", f"bb/100 ({result.estimator})", "raw"), rows, f"{result.hands:,} hands")
