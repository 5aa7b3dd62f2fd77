"""The pieces of the picture: text, cards, chips, plates and the felt. Each is drawn once and kept.

Shapes are drawn large and scaled down, which smooths their edges.
"""

import functools
import math

import numpy as np
import pygame
from pygame import Rect, Surface

from holdem_env.display.scene import HIDDEN

Colour = tuple[int, int, int]

WHITE = (246, 246, 242)
GREY = (160, 170, 180)
INK = (24, 26, 32)
PLATE = (27, 32, 42)
EDGE = (74, 84, 100)
GOLD = (255, 205, 84)
SKY = (104, 204, 255)
SHADE = (10, 56, 40)
PALE_FELT = (176, 214, 194)
# Four colours as well as four shapes, so that a flush shows at a glance.
_SUIT_COLOURS = {"c": (16, 124, 68), "d": (28, 96, 208), "h": (208, 36, 48), "s": INK}
_CARD_BACK = (150, 40, 56)
_SMALLEST_TEXT = 13
_ZOOM = 4


def _font(size: int) -> pygame.font.Font:
    # Fonts are not kept: any other user of pygame may shut the font module down, which frees them.
    pygame.font.init()
    return pygame.font.Font(None, round(size / 0.6875))  # pygame shrinks its own font by this much.


@functools.lru_cache(maxsize=1024)
def text(words: str, size: int, colour: Colour, width: int) -> Surface:
    """`words` no wider than `width`: set smaller if need be, and past that with the middle left out."""
    font = _font(size)
    while size > _SMALLEST_TEXT and font.size(words)[0] > width:
        size -= 1
        font = _font(size)
    shown, kept = words, len(words) // 2
    while font.size(shown)[0] > width and kept > 1:
        kept -= 1
        shown = words[:kept] + "…" + words[-kept:]
    return font.render(shown if font.size(shown)[0] else " ", True, colour)


def text_width(words: str, size: int) -> int:
    return _font(size).size(words)[0]


def _canvas(width: int, height: int, edge: Colour) -> Surface:
    """A large clear surface. Its hidden colour is the shape's edge, or scaling would leave a dark fringe."""
    surface = Surface((width * _ZOOM, height * _ZOOM), pygame.SRCALPHA)
    surface.fill((*edge, 0))
    return surface


def _scaled_down(surface: Surface) -> Surface:
    return pygame.transform.smoothscale(surface, (surface.width // _ZOOM, surface.height // _ZOOM))


@functools.lru_cache(maxsize=256)
def box(width: int, height: int, radius: int, fill: Colour, edge: Colour, thickness: int = 1) -> Surface:
    surface = _canvas(width, height, edge)
    rect = surface.get_rect()
    pygame.draw.rect(surface, edge, rect, border_radius=radius * _ZOOM)
    inner = rect.inflate(-2 * thickness * _ZOOM, -2 * thickness * _ZOOM)
    pygame.draw.rect(surface, fill, inner, border_radius=(radius - thickness) * _ZOOM)
    return _scaled_down(surface)


@functools.lru_cache(maxsize=512)
def tag(words: str, size: int, colour: Colour, fill: Colour, width: int, chip: bool = False) -> Surface:
    """Text on a rounded strip no wider than `width`, after a chip if one is asked for."""
    height, left = size + 8, size + 12 if chip else 10
    label = text(words, size, colour, width - left - 10)
    surface = box(left + label.width + 10, height, height // 2, fill, fill).copy()
    surface.blit(label, label.get_rect(midleft=(left, height // 2 + 1)))
    if chip:
        surface.blit(_chip(height))
    return surface


@functools.cache
def _chip(size: int) -> Surface:
    red = (214, 60, 56)
    surface = _canvas(size, size, red)
    centre = pygame.Vector2(surface.get_rect().center)
    radius = centre.x
    pygame.draw.circle(surface, red, centre, radius)
    for angle in range(0, 360, 60):
        spot = [centre + pygame.Vector2(0.97 * radius, 0).rotate(angle + turn) for turn in (-13, 13)]
        pygame.draw.polygon(surface, WHITE, [centre, *spot])
    for colour, share in ((red, 0.7), (WHITE, 0.56), (red, 0.48)):
        pygame.draw.circle(surface, colour, centre, share * radius)
    return _scaled_down(surface)


@functools.cache
def dealer_button(size: int) -> Surface:
    surface = box(size, size, size // 2, WHITE, GREY, 2).copy()
    letter = text("D", size * 3 // 5, INK, size)
    letter = letter.subsurface(letter.get_bounding_rect())
    surface.blit(letter, letter.get_rect(center=(size // 2 + 1, size // 2)))
    return surface


def _draw_suit(surface: Surface, suit: str, x: float, y: float, radius: float) -> None:
    colour = _SUIT_COLOURS[suit]

    def fill(points: list[tuple[float, float]]) -> None:
        pygame.draw.polygon(surface, colour, [(x + radius * dx, y + radius * dy) for dx, dy in points])

    heart = [
        (math.sin(t) ** 3, -(13 * math.cos(t) - 5 * math.cos(2 * t) - 2 * math.cos(3 * t) - math.cos(4 * t)))
        for t in np.linspace(0, 2 * math.pi, 80)
    ]
    if suit == "h":
        fill([(0.98 * dx, dy / 15 - 0.15) for dx, dy in heart])
    elif suit == "d":
        fill([(0, -1.05), (0.8, 0), (0, 1.05), (-0.8, 0)])
    elif suit == "s":
        fill([(0.9 * dx, -dy / 17.5 - 0.08) for dx, dy in heart])
    else:
        for dx, dy, size in ((0, -0.54, 0.45), (-0.52, 0.18, 0.45), (0.52, 0.18, 0.45), (0, 0, 0.25)):
            pygame.draw.circle(surface, colour, (x + radius * dx, y + radius * dy), size * radius)
    if suit in "cs":
        fill([(0.05, 0.1), (0.13, 0.7), (0.36, 1), (-0.36, 1), (-0.13, 0.7), (-0.05, 0.1)])


def _draw_back(surface: Surface, rect: Rect) -> None:
    inner = rect.inflate(-8 * _ZOOM, -8 * _ZOOM)
    pygame.draw.rect(surface, _CARD_BACK, inner, border_radius=3 * _ZOOM)
    surface.set_clip(inner.inflate(-4 * _ZOOM, -4 * _ZOOM))
    for x in range(-rect.height, rect.width, 9 * _ZOOM):
        for start, end in ((0, rect.height), (rect.height, 0)):
            pygame.draw.line(surface, (196, 96, 108), (x, start), (x + rect.height, end), _ZOOM + 1)
    surface.set_clip(None)


@functools.cache
def card(name: str, width: int, height: int, dimmed: bool = False) -> Surface:
    """A card such as "As", or the back of one."""
    surface = _canvas(width, height, GREY)
    rect = surface.get_rect()
    pygame.draw.rect(surface, WHITE, rect, border_radius=rect.width // 9)
    if name == HIDDEN:
        _draw_back(surface, rect)
    else:
        rank = _font(int(0.5 * rect.width)).render(name[0].replace("T", "10"), True, _SUIT_COLOURS[name[1]])
        surface.blit(rank, (0.09 * rect.width, 0.04 * rect.height))
        _draw_suit(surface, name[1], 0.62 * rect.width, 0.7 * rect.height, 0.27 * rect.width)
    if dimmed:
        surface.fill((140, 146, 146, 255), special_flags=pygame.BLEND_RGBA_MULT)
    return _scaled_down(surface)


@functools.cache
def felt(width: int, height: int, rail: tuple[int, int, int, int]) -> np.ndarray:
    """The room and the empty table, as a (height, width, 3) array. `rail` is the table's outer rectangle."""
    table = Rect(rail)
    y, x = np.ogrid[-table.centery : height - table.centery, -table.centerx : width - table.centerx]
    radius = table.height / 2
    # How far inside the table's edge each pixel is. The table is two half circles joined by straight sides.
    depth = radius - np.hypot(np.maximum(np.abs(x) - (table.width / 2 - radius), 0), y)
    depth = depth[..., None].astype(np.float32)
    light = (1 - 0.36 * ((x / table.width * 2) ** 2 + (y / table.height * 2) ** 2) / 1.4)[..., None]
    cloth = light * np.array([26, 122, 84]) * (1 - 0.4 * np.exp(-np.abs(depth - 30) / 12))
    picture = np.array([17, 20, 28]) * (1 - 0.6 * np.exp(-np.abs(depth) / 22))
    for start, colour in (
        (0, np.array([66, 44, 34]) * (1.15 - 0.5 * ((depth - 13) / 13) ** 2)),
        (26, np.array([170, 134, 72])),
        (29, cloth),
    ):
        cover = np.clip(depth - start, 0, 1)
        picture = picture * (1 - cover) + colour * cover
    return picture.clip(0, 255).astype(np.uint8)
