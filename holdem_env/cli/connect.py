"""`holdem connect`: plays at somebody else's table."""

import functools
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from holdem_env.cli.flags import AsJson, flags_of
from holdem_env.cli.output import (
    counted,
    print_json,
    print_table,
    print_warnings,
    say,
    warn_of_illegal_moves,
    win_rate,
)
from holdem_env.cli.stopping import result_so_far
from holdem_env.support.errors import InputError

if TYPE_CHECKING:
    from holdem_env.evaluation import RemoteMatch

_Option = typer.Option


@flags_of("actions", "bet_sizes", "observation", "on_illegal")
def command(
    context: typer.Context,
    agent: Annotated[str, typer.Argument(help="A name, run folder, policy or ONNX file, or file.py:name.")],
    acpc: Annotated[
        str | None, _Option(metavar="HOST:PORT", help="Sit at a dealer that speaks the ACPC protocol.")
    ] = None,
    game: Annotated[Path | None, _Option(metavar="FILE", help="That dealer's game file.")] = None,
    slumbot: Annotated[str | None, _Option(metavar="URL", help="Play Slumbot at this address.")] = None,
    hands: Annotated[
        int | None, _Option(help="Hands to play.  [default: all of a dealer's, or 1000 against Slumbot]")
    ] = None,
    record: Annotated[
        Path | None,
        _Option(
            metavar="FILE",
            help="Add every hand to a .phhs file. Against Slumbot, the run that it holds goes on.  "
            "[default: against Slumbot, a new file]",
        ),
    ] = None,
    seed: Annotated[int | None, _Option(help="Fixes the agent's random choices.")] = None,
    timeout: Annotated[
        float | None, _Option(help="Seconds to wait for a message.  [default: 60, or 20 for Slumbot]")
    ] = None,
    max_hands: Annotated[
        int | None, _Option(help="An agent with memory sees series of this length.  [default: one series]")
    ] = None,
    as_json: AsJson = False,
    *,
    settings: dict[str, Any],
) -> None:
    """Measure an agent at a dealer of the ACPC, or against Slumbot.

    Only the address that you give is contacted. Ctrl-C, SIGTERM or a failure gives the result so far.
    """
    from holdem_env import evaluation

    if (acpc is None) == (slumbot is None):
        raise InputError("Give either --acpc HOST:PORT with --game FILE, or --slumbot URL.")
    if acpc is not None and game is not None:
        play = functools.partial(evaluation.play_acpc, agent, acpc, game)
    elif slumbot is not None and game is None:
        play = functools.partial(evaluation.play_slumbot, agent, slumbot)
        record = record or _new_record(context)
        say(f"Hands go to {record}. If the run stops, go on with --record {record}.")
    elif game is None:
        raise InputError(
            "--acpc needs --game FILE, the dealer's own, since the protocol does not tell the game."
        )
    else:
        raise InputError("Slumbot plays one game only. Leave out --game.")
    settings |= dict(hands=hands, record=record, seed=seed, timeout=timeout, progress=True)
    if max_hands is not None:
        settings["max_hands"] = max_hands
    with result_so_far(lambda: play(**settings)) as result:
        if as_json:
            print_json(result.to_dict())
        else:
            _print_rates(result)
        print_warnings(result.warnings, as_json)
        warn_of_illegal_moves(result.name, result.illegal_moves, result.decisions)


def _new_record(context: typer.Context) -> Path:
    """A name that no file has. If no hand is played, none is left behind."""
    while (path := Path(time.strftime("slumbot-%Y%m%d-%H%M%S.phhs"))).exists():
        time.sleep(0.1)
    context.call_on_close(lambda: path.unlink() if path.exists() and not path.stat().st_size else None)
    return path


def _print_rates(result: "RemoteMatch") -> None:
    from holdem_env.evaluation.results import unit_of

    headings, row = ["agent", "bb/100"], [result.name, win_rate(result.bb_per_100, result.ci95)]
    if result.estimator != "raw":
        headings.append(f"with less luck ({result.estimator})")
        row.append(win_rate(result.less_luck_bb_per_100, result.less_luck_ci95))
    title = f"{counted(result.hands, 'hand')}, {result.chips:+,.10g} chips, seed {result.seed}."
    print_table(headings, [row], f"{title} Intervals are 95%. Rates are in {unit_of(result.settings)}.")
