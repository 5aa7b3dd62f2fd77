"""Which games the learner of towers can train on."""

from collections.abc import Sequence

from holdem_env.core.table import STREETS
from holdem_env.learning.mix import Share
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError, quote

MOST_ACTIONS = 16


def check_games(mix: Sequence[Share], rivers: int) -> None:
    """Raises an `InputError` that names the first setting which it cannot follow."""
    for _, settings, opponent in mix:
        game = Game(**settings)
        if rivers and game.num_players > 2:
            raise InputError(
                f"towers.rivers = {rivers} needs two players, and this run has a table of "
                f"{game.num_players}, whose pots of three or more it would unlearn. Set it to 0."
            )
        if fault := _fault(game) or (opponent is not None and "an opponent in its mix"):
            raise InputError(f"towers cannot train with {fault}. Change that, or use --algorithm selfplay.")


def _fault(game: Game) -> str | None:
    if game.rules.shape.streets != STREETS:
        return f"variant={quote(game.rules.variant)}, since it has towers for four streets"
    if game.subgame:
        return "a subgame, since it starts every range with all holdings"
    if game.encoder.name != "strength":
        return f"observation={quote(game.encoder.name)}, since towers observe 'strength'"
    if game.actions.kind == "exact" or game.actions.count > MOST_ACTIONS:
        return f"{game.actions.count:,} actions, since it takes a menu of at most {MOST_ACTIONS}"
    if game.episode == "match":
        return "episode='match', since it values each hand by its chips alone"
    if game.rules.showdown == "choose":
        return "showdown='choose', since it shows every hand"
    return None
