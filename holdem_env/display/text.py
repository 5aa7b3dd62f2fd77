"""A table as lines of text: at most 80 columns, and 22 lines with ten players and nine pots."""

import textwrap

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from holdem_env.display.scene import HIDDEN, PotScene, Scene, SeatScene

WIDTH = 79  # Some terminals wrap a line that fills the last column.
_NARROWEST = 69
_NAME_WIDTH = 24
_SUIT_SYMBOLS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
_SUIT_STYLES = {"c": "bold green", "d": "bold bright_blue", "h": "bold red", "s": "bold"}


def table_lines(scene: Scene, symbols: bool = False, title: str = "") -> list[Text]:
    """The table, styled. With `symbols` suits and rules are drawn; otherwise all but the names is ASCII."""
    seats, pots = _seat_lines(scene, symbols), _pot_lines(scene)
    width = WIDTH if title else max(_NARROWEST, *(line.cell_len for line in seats + pots))
    rule = Text(("─" if symbols else "-") * width, "dim")
    board = _board_line(scene, symbols, title, width)
    if len(seats) + len(pots) > 14:  # Side pots at a full table need the room.
        return [board, *seats, *pots]
    heading = rule[:2] + "".join(f" {caption} {rule.plain[:2]}" for caption in scene.captions) + rule
    return [board, heading[:width], *seats, rule, *pots]


def card_text(card: str, symbols: bool) -> Text:
    if card == HIDDEN:
        return Text("░░" if symbols else "##", "dim")
    return Text(card[0] + _SUIT_SYMBOLS[card[1]] if symbols else card, _SUIT_STYLES[card[1]])


def shortened(text: str, width: int) -> str:
    """`text` in at most `width` columns. It loses its middle, since paths and numbered names end apart.

    >>> shortened("runs/a-long-experiment/seed-12", 16)
    'runs/a-..seed-12'
    """
    if cell_len(text) <= width:
        return text
    tail = set_cell_size(text[::-1], (width - 2) // 2).rstrip()[::-1]
    return set_cell_size(text, width - 2 - cell_len(tail)).rstrip() + ".." + tail


def _board_line(scene: Scene, symbols: bool, title: str, width: int) -> Text:
    line = Text.assemble((scene.stage, "bold"), " ")
    for card in scene.board:
        line += Text.assemble(" [", card_text(card, symbols), "]")
    line.append(" [  ]" * (scene.board_slots - len(scene.board)), "dim")
    room = width - line.cell_len
    for label in (f"{title}   {', '.join(scene.stakes)}", f"{title}   {scene.stakes[0]}", title):
        if len(label) < room:
            return line.append(label.rjust(room), "dim") if label else line
    return line


def _chips_moved(seat: SeatScene, is_over: bool) -> str:
    if is_over:
        return f"{seat.payoff:+,}" if seat.payoff else ""
    return f"{seat.bet:,}" if seat.bet else ""


def _mark(seat: SeatScene) -> tuple[str, str]:
    """What stands before a seat's name, and the style of both."""
    if seat.is_due:
        return "> ", "bold yellow"
    return ("* ", "bold green") if seat.is_winner else ("  ", "")


def _seat_lines(scene: Scene, symbols: bool) -> list[Text]:
    stacks = ["Stack", *(f"{seat.stack:,}" for seat in scene.seats)]
    moved = ["Net" if scene.is_over else "Bet", *(_chips_moved(seat, scene.is_over) for seat in scene.seats)]
    stack_width, moved_width = max(map(len, stacks)), max(map(len, moved))
    room = WIDTH - 20 - stack_width - moved_width  # for the name and the note
    name_width = max(cell_len(seat.name) for seat in scene.seats)
    name_width = min(name_width, _NAME_WIDTH, room - len("three of a kind"))
    cards_width = 3 * scene.hole_slots + 1
    heading = f"{'':{name_width + 7 + cards_width}}  {stacks[0]:>{stack_width}}  {moved[0]:>{moved_width}}"
    lines = [Text(heading, "dim")]
    for seat, stack, chips in zip(scene.seats, stacks[1:], moved[1:], strict=True):
        mark, style = _mark(seat)
        chips_style = "yellow"
        if seat.payoff:
            chips_style = "green" if seat.payoff > 0 else "red"
        cards = Text(" ").join(card_text(card, symbols) for card in seat.cards)
        line = Text.assemble(
            (mark, style),
            (set_cell_size(shortened(seat.name, name_width), name_width), style),
            ("  D  " if seat.is_button else "     ", "bold"),
            Text.assemble("[", cards, "]") if seat.cards else " " * cards_width,
            f"  {stack:>{stack_width}}  ",
            (f"{chips:>{moved_width}}  ", chips_style),
            (seat.note if len(seat.note) <= room - name_width else seat.short_note, style),
        )
        line.rstrip()
        if not seat.in_hand:
            line.stylize("dim")
        lines.append(line)
    return lines


def _pot_lines(scene: Scene) -> list[Text]:
    if scene.is_over:
        return [_award_line(pot) for pot in scene.pots]
    amounts = [f"{pot.amount:,}" for pot in scene.pots]
    text = f"Pot {sum(pot.amount for pot in scene.pots):,}"
    if len(amounts) > 1:
        text += f": main {amounts[0]}, side {' + '.join(amounts[1:])}"
    return [Text(line, "bold") for line in textwrap.wrap(text, WIDTH)]


def _award_line(pot: PotScene) -> Text:
    """Who took a pot and with what, in the fullest wording that fits."""
    start = f"{pot.label}: {pot.amount:,} "
    winners = [
        "to " + " and ".join(shortened(name, width) for name in pot.winners) for width in (_NAME_WIDTH, 10)
    ]
    if len(pot.winners) > 1:
        winners.append(f"split {len(pot.winners)} ways")
    ends = [
        f"{who} with {name}" if name else who for name in (pot.hand_name, pot.category) for who in winners
    ]
    return Text.assemble((start, "bold"), next((e for e in ends if cell_len(start + e) <= WIDTH), ends[-1]))
