"""A table as a picture. Every piece has a place of its own, and text is fitted to its place."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pygame
from pygame import Rect, Surface

from holdem_env.display import sprites
from holdem_env.display.scene import PotScene, Scene, SeatScene
from holdem_env.display.sprites import EDGE, GOLD, GREY, INK, PALE_FELT, PLATE, SHADE, SKY, WHITE

WIDTH, HEIGHT = 1280, 720
_RAIL = (84, 84, 1112, 596)
_MIDDLE = WIDTH // 2
_PLATE_SIZE = (212, 56)
_HOLE_CARD = (50, 68)
_BOARD_CARD = (76, 104)
_BOARD_TOP = 252
_POTS_WIDTH = 470  # between the bets of the seats at the two ends
_POTS_HEIGHT = 150

# The centres of the name plates, by the hour of a clock's face.
_PLACES = {
    6: (640, 660),
    7: (384, 660),
    8: (122, 500),
    9: (122, 400),
    10: (122, 290),
    11: (384, 106),
    12: (640, 106),
    1: (896, 106),
    2: (1158, 290),
    3: (1158, 400),
    4: (1158, 500),
    5: (896, 660),
}
# By the number of seats: the places taken, clockwise from the viewer's.
_SEATING = {
    2: (6, 12),
    3: (6, 10, 2),
    4: (6, 9, 12, 3),
    5: (6, 8, 11, 1, 4),
    6: (6, 8, 10, 12, 2, 4),
    7: (6, 8, 10, 11, 1, 2, 4),
    8: (6, 7, 9, 11, 12, 1, 3, 5),
    9: (6, 7, 8, 10, 11, 1, 2, 4, 5),
    10: (6, 7, 8, 10, 11, 12, 1, 2, 4, 5),
}


class Piece(NamedTuple):
    surface: Surface
    rect: Rect


def draw_table(scene: Scene) -> np.ndarray:
    """The picture, as a new (HEIGHT, WIDTH, 3) array of bytes."""
    picture = sprites.felt(WIDTH, HEIGHT, _RAIL).copy()
    pygame.image.frombuffer(picture.data, (WIDTH, HEIGHT), "RGB").blits(list(pieces(scene)))
    return picture


def pieces(scene: Scene) -> Iterator[Piece]:
    """Everything that lies on the felt. No two pieces touch."""
    yield _placed(sprites.text(scene.stage, 22, WHITE, 250), topleft=(20, 16))
    for line, words in enumerate(scene.stakes):
        yield _placed(sprites.text(words, 15, GREY, 280), topleft=(20, 46 + 19 * line))
    for line, words in enumerate(scene.captions):
        yield _placed(sprites.text(words, 18, WHITE, 250), topright=(WIDTH - 20, 18 + 26 * line))
    yield from _board(scene)
    yield from _awards(scene.pots) if scene.is_over else _pots(scene.pots)
    count = len(scene.seats)
    for offset, hour in enumerate(_SEATING[count]):
        yield from _seat(scene, scene.seats[((scene.viewer or 0) + offset) % count], hour)


def _placed(surface: Surface, **anchor: tuple[int, int]) -> Piece:
    return Piece(surface, surface.get_rect(**anchor))


def _offset(slot: int, slots: int, pitch: int) -> int:
    """How far from the middle of a row of cards one of them lies."""
    return (2 * slot + 1 - slots) * pitch // 2


def _board(scene: Scene) -> Iterator[Piece]:
    for slot in range(scene.board_slots):
        if slot < len(scene.board):
            card = scene.board[slot]
            plays = not scene.winning_cards or card in scene.winning_cards
            surface = sprites.card(card, *_BOARD_CARD, not plays)
        else:
            surface = sprites.box(*_BOARD_CARD, 8, (22, 106, 73), (52, 140, 104))
        yield _placed(
            surface, midtop=(_MIDDLE + _offset(slot, scene.board_slots, _BOARD_CARD[0] + 8), _BOARD_TOP)
        )


def _pots(pots: tuple[PotScene, ...]) -> Iterator[Piece]:
    """The pots while they are played for: the total above the board, and its parts below."""
    total = sprites.tag(f"Pot {sum(pot.amount for pot in pots):,}", 22, WHITE, SHADE, _POTS_WIDTH, chip=True)
    yield _placed(total, midbottom=(_MIDDLE, _BOARD_TOP - 10))
    if len(pots) == 1:
        return
    columns = 1 if len(pots) <= 5 else 2
    width = _POTS_WIDTH // columns
    for index, pot in enumerate(pots):
        row, column = divmod(index, columns)
        label = sprites.tag(f"{pot.label}: {pot.amount:,}", 16, PALE_FELT, SHADE, width - 2)
        x = _MIDDLE + (2 * column + 1 - columns) * width // 2
        yield _placed(label, midtop=(x, _BOARD_TOP + _BOARD_CARD[1] + 12 + 28 * row))


def _awards(pots: tuple[PotScene, ...]) -> Iterator[Piece]:
    """The winning hand above the board, and below it who took each pot."""
    if pots and pots[0].hand_name:
        name = pots[0].hand_name
        headline = sprites.tag(name[0].upper() + name[1:], 22, INK, GOLD, _POTS_WIDTH)
        yield _placed(headline, midbottom=(_MIDDLE, _BOARD_TOP - 10))
    pitch = min(30, _POTS_HEIGHT // max(len(pots), 1))
    size = min(18, pitch - 3)
    for index, pot in enumerate(pots):
        start = sprites.text(f"{pot.label}: {pot.amount:,}", size, WHITE, _POTS_WIDTH // 2)
        room = _POTS_WIDTH - start.width - 8
        winners = "to " + " and ".join(pot.winners)
        if len(pot.winners) > 1 and sprites.text_width(winners, size) > room:
            winners = f"split {len(pot.winners)} ways"
        end = sprites.text(winners, size, GOLD, room)
        left = _MIDDLE - (start.width + 8 + end.width) // 2
        y = _BOARD_TOP + _BOARD_CARD[1] + 8 + pitch * index + pitch // 2
        yield _placed(start, midleft=(left, y))
        yield _placed(end, midleft=(left + start.width + 8, y))


def _highlight(seat: SeatScene) -> sprites.Colour | None:
    if seat.is_due:
        return SKY
    return GOLD if seat.is_winner else None


def _plate(seat: SeatScene) -> Surface:
    width, height = _PLATE_SIZE
    highlight = _highlight(seat)
    plate = sprites.box(width, height, 12, PLATE, highlight or EDGE, 3 if highlight else 1).copy()
    name = sprites.text(seat.name, 17, WHITE if seat.in_hand else GREY, width - 18)
    stack = sprites.text(f"{seat.stack:,}", 19, GOLD if seat.in_hand else GREY, width - 18)
    plate.blit(name, name.get_rect(center=(width // 2, 17)))
    plate.blit(stack, stack.get_rect(center=(width // 2, 40)))
    return plate


def _seat(scene: Scene, seat: SeatScene, hour: int) -> Iterator[Piece]:
    plate = _placed(_plate(seat), center=_PLACES[hour])
    yield plate
    x, top = plate.rect.midtop
    for slot, card in enumerate(seat.cards):
        surface = sprites.card(card, *_HOLE_CARD, not seat.in_hand)
        yield _placed(surface, midbottom=(x + _offset(slot, scene.hole_slots, _HOLE_CARD[0] + 4), top - 3))
    if seat.is_button:
        yield _placed(sprites.dealer_button(32), center=(x + 78 if x <= _MIDDLE else x - 78, top - 22))
    if seat.note:
        highlight = _highlight(seat)
        colours = (INK, highlight) if highlight else (WHITE, EDGE)
        note = sprites.tag(seat.note, 14, *(colours if seat.in_hand else (GREY, PLATE)), 240)
        yield _placed(note, midtop=(x, plate.rect.bottom + 3))
    if seat.bet:
        yield _in_front(sprites.tag(f"{seat.bet:,}", 17, WHITE, SHADE, 168, chip=True), plate.rect, hour)
    elif seat.payoff:
        colour = GOLD if seat.payoff > 0 else PALE_FELT
        yield _in_front(sprites.tag(f"{seat.payoff:+,}", 17, colour, SHADE, 168), plate.rect, hour)


def _in_front(surface: Surface, plate: Rect, hour: int) -> Piece:
    """Places chips between a seat and the middle of the table."""
    if hour in (5, 6, 7):
        return _placed(surface, midbottom=(plate.centerx, plate.top - _HOLE_CARD[1] - 12))
    if hour in (11, 12, 1):
        return _placed(surface, midtop=(plate.centerx, plate.bottom + 36))
    if hour in (8, 9, 10):
        return _placed(surface, midleft=(plate.right + 8, plate.centery))
    return _placed(surface, midright=(plate.left - 8, plate.centery))
