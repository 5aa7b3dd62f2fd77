"""How a sitting went."""

from holdem_env.cli.card_room.seating import PERSON
from holdem_env.cli.card_room.sitting import Sitting
from holdem_env.cli.card_room.wording import paragraph
from holdem_env.cli.output import counted, plain, print_table
from holdem_env.display.text import shortened


def print_summary(sitting: Sitting) -> None:
    """Counts finished hands only, so the figures are those of the saved file."""
    hands, rules, names = sitting.finished, sitting.match.rules, sitting.shown_names
    print()
    _say(_ending(sitting))
    if hands:
        winners = [{winner for pot in hand.pots for winner in pot.winners} for hand in hands]
        won = [sum(seat in seats for seats in winners) for seat in range(rules.num_players)]
        rows = [
            (shortened(name, 20), f"{count:,}", f"{end:,}", f"{end - start:+,}")
            for name, count, start, end in zip(names, won, rules.stacks, hands[-1].stacks, strict=True)
        ]
        print_table(("Player", "Hands won", "Chips", "Net"), rows)
        _say(_result(sitting))
    if sitting.time_outs:
        _say(f"The clock made {counted(sitting.time_outs, 'move')} for you.")
    if sitting.writer is not None:
        print(plain(f"Saved {counted(sitting.writer.hands_written, 'hand')} to {sitting.writer.path}"))
    _say(f"--seed {sitting.seed} deals the same cards again.")


def _ending(sitting: Sitting) -> str:
    match, after = sitting.match, f"after {counted(len(sitting.finished), 'hand')}"
    if len(sitting.finished) < match.hands_dealt:
        return f"You left {after}. The unfinished hand does not count."
    if match.cashed_out[PERSON]:
        return f"You cashed out {counted(match.cashed_out[PERSON], 'chip')} {after}."
    if match.winner == PERSON:
        return f"You won the match {after}."
    if not match.stacks[PERSON]:
        return f"You ran out of chips {after}."
    return f"The match ended {after}." if match.is_over else f"You left {after}."


def _result(sitting: Sitting) -> str:
    payoffs = [hand.payoffs[PERSON] for hand in sitting.finished]
    return (
        f"Your result: {sum(payoffs) / sitting.match.rules.big_blind:+,.1f} big blinds. "
        f"Biggest win {max(0, *payoffs):,}, biggest loss {-min(0, *payoffs):,}."
    )


def _say(text: str) -> None:
    print(*paragraph(text), sep="\n")
