"""`holdem play`: a person against agents, in the terminal."""

import contextlib
import os
import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from holdem_env.cli.flags import flags_of
from holdem_env.cli.output import INTERRUPTED, say
from holdem_env.cli.stopping import sigterm_as_ctrl_c
from holdem_env.core.rules import Rules
from holdem_env.core.tournament import Tournament
from holdem_env.support.errors import InputError, quote
from holdem_env.support.settings import declared

if TYPE_CHECKING:
    from holdem_env.sim.game import Game

_LONGEST_WAIT = 86_400  # seconds


@flags_of(*declared(Rules), "subgame", "blind_levels", "hands_per_level", "payouts")
def command(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENT",
            help="One agent for every other seat, or one for each: a built-in name, a run folder, a policy "
            "or ONNX file, module:name or file.py:name. The strongest for two is heads-up-search.  "
            "[default: heads-up, or six-max with more players, or tight-aggressive in a limit game]",
            show_default=False,
        ),
    ] = None,
    clock: Annotated[str, typer.Option(metavar="SECONDS", help="Time for a move; 0 or off for none.")] = "30",
    hands: Annotated[int | None, typer.Option(min=1, help="End the match after this many hands.")] = None,
    series: Annotated[
        bool, typer.Option("--series", help="Reset the stacks after each hand, as a subgame always does.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add each finished hand to this PHH file (.phhs).")
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="After each hand, show and save everybody's cards.")
    ] = False,
    name: Annotated[str, typer.Option(help="Your name at the table.")] = "You",
    pace: Annotated[str, typer.Option(metavar="SECONDS", help="The pause before an agent's move.")] = "0.6",
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the cards and the agents' luck.")] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Play a match against agents. You sit in seat 0; type help at the table.

    Here --showdown is choose by default, so that you may show or muck.
    """
    from holdem_env.cli.card_room.seating import PERSON, name_players
    from holdem_env.cli.card_room.series import Series
    from holdem_env.cli.card_room.sitting import Sitting
    from holdem_env.cli.card_room.summary import print_summary
    from holdem_env.core.match import Match
    from holdem_env.history import HandWriter

    seconds, pause = _seconds("--clock", clock), _seconds("--pace", pace)
    game = _game(opponents or [], series, settings)
    seed = secrets.randbelow(10**9) if seed is None else seed
    names, agents = name_players(name, opponents or [], game, seed)
    if sys.stderr.isatty():
        say("Setting the table. The first run compiles the engine, which can take a minute.")
    tournament = {name: getattr(game.keywords, name) for name in declared(Tournament)}
    match = (
        Match(game.rules, seed, hands, **tournament) if game.episode == "match" else Series(game, seed, hands)
    )
    with contextlib.ExitStack() as stack:
        writer = None
        if save is not None:
            writer = stack.enter_context(HandWriter(save, None if reveal else PERSON, players=names))
        sitting = Sitting(
            match, game, names, agents, seed, clock=seconds, pace=pause, reveal=reveal, writer=writer
        )
        try:
            with sigterm_as_ctrl_c(), _open_screen() as screen:
                sitting.play(screen)
        except KeyboardInterrupt:
            raise typer.Exit(INTERRUPTED) from None
        finally:
            print_summary(sitting)


def _open_screen() -> contextlib.AbstractContextManager[Any]:
    """The full screen on a terminal, and otherwise plain lines."""
    from holdem_env.cli.card_room.screens import LineScreen

    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
        from holdem_env.cli.card_room.full_screen import FullScreen

        return FullScreen()
    return contextlib.nullcontext(LineScreen())


def _seconds(flag: str, text: str) -> float:
    with contextlib.suppress(ValueError):
        seconds = 0 if text.lower() in ("off", "none") else float(text.removesuffix("s"))
        if 0 <= seconds <= _LONGEST_WAIT:
            return seconds
    raise InputError(f"{flag} takes seconds from 0 to {_LONGEST_WAIT:,}, or off; not {quote(text)}.")


def _game(opponents: list[str], series: bool, settings: dict[str, Any]) -> "Game":
    from holdem_env.sim.game import Game

    series |= "subgame" in settings
    if series and (rising := [name for name in declared(Tournament) if name in settings]):
        raise InputError(
            f"--{rising[0].replace('_', '-')} has no meaning with --series or --subgame, where the stacks "
            "are reset after each hand. Leave out one of the two."
        )
    if len(opponents) > 9:
        raise InputError(f"A table seats you and at most 9 agents, not {len(opponents)}.")
    seats = max(len(opponents), 1) + 1
    if seats == 2 and isinstance(settings.get("stack"), list):
        seats = len(settings["stack"])
    settings = {"num_players": seats, "showdown": "choose", **settings}
    game = Game(episode="series" if series else "match", **settings)
    if len(opponents) not in (0, 1, game.num_players - 1):
        raise InputError(
            f"You and {len(opponents)} agents make {len(opponents) + 1} players, but --num-players is "
            f"{game.num_players}. Name one agent, or one for each other seat."
        )
    return game
