"""How a sitting went."""

from holdem_env.cli.card_room.seating import PERSON
from holdem_env.cli.card_room.sitting import Sitting
from holdem_env.cli.card_room.wording import paragraph, prize_text
from holdem_env.cli.output import counted, plain, print_table
from holdem_env.core.match import Match
from holdem_env.display.text import shortened


def print_summary(sitting: Sitting) -> None:
    """Counts finished hands only, so the figures are those of the saved file."""
    hands, rules, names = sitting.finished, sitting.game.rules, sitting.shown_names
    print()
    _say(_ending(sitting))
    if hands:
        winners = [{winner for pot in hand.pots for winner in pot.winners} for hand in hands]
        won = [sum(seat in seats for seats in winners) for seat in range(rules.num_players)]
        columns = {"Player": [shortened(name, 20) for name in names], "Hands won": [f"{n:,}" for n in won]}
        if isinstance(sitting.match, Match):
            columns["Chips"] = [f"{chips:,}" for chips in hands[-1].stacks]
        columns["Net"] = [f"{sum(chips):+,}" for chips in zip(*(hand.payoffs for hand in hands), strict=True)]
        columns |= _standings(sitting)
        print_table(tuple(columns), list(zip(*columns.values(), strict=True)))
        _say(_result(sitting))
    if sitting.time_outs:
        _say(f"The clock made {counted(sitting.time_outs, 'move')} for you.")
    if sitting.writer is not None:
        print(plain(f"Saved {counted(sitting.writer.hands_written, 'hand')} to {sitting.writer.path}"))
    _say(f"--seed {sitting.seed} deals the same cards again.")


def _standings(sitting: Sitting) -> dict[str, list[str]]:
    """A tournament's columns: the places that are decided, and their prizes."""
    match, given = sitting.match, sitting.game.keywords
    if not isinstance(match, Match) or not (given.blind_levels or given.payouts):
        return {}
    columns = {"Place": [str(place or "-") for place in match.places]}
    if given.payouts:
        prizes = zip(match.places, match.prizes, strict=True)
        columns["Prize"] = [prize_text(prize) if place else "-" for place, prize in prizes]
    return columns


def _ending(sitting: Sitting) -> str:
    match, after = sitting.match, f"after {counted(len(sitting.finished), 'hand')}"
    if len(sitting.finished) < match.hands_dealt:
        return f"You left {after}. The unfinished hand does not count."
    if not isinstance(match, Match):
        return f"The series ended {after}." if match.is_over else f"You left {after}."
    if sitting.game.keywords.payouts and (place := match.places[PERSON]):
        prize = f"a prize of {prize_text(won)}" if (won := match.prizes[PERSON]) else "no prize"
        return f"You finished in place {place} of {match.rules.num_players} {after}, and won {prize}."
    if match.cashed_out[PERSON]:
        return f"You cashed out {counted(match.cashed_out[PERSON], 'chip')} {after}."
    if match.winner == PERSON:
        return f"You won the match {after}."
    if not match.stacks[PERSON]:
        return f"You ran out of chips {after}."
    return f"The match ended {after}." if match.is_over else f"You left {after}."


def _result(sitting: Sitting) -> str:
    payoffs = [hand.payoffs[PERSON] for hand in sitting.finished]
    rules, has_levels = sitting.game.rules, len(sitting.game.levels) > 1
    unit = "big blinds" if rules.shape.has_blinds else "antes"
    if has_levels:
        unit += " of the first level"
    return (
        f"Your result: {sum(payoffs) / rules.unit:+,.1f} {unit}. "
        f"Biggest win {max(0, *payoffs):,}, biggest loss {-min(0, *payoffs):,}."
    )


def _say(text: str) -> None:
    print(*paragraph(text), sep="\n")
