import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest

pygame = pytest.importorskip("pygame")

from holdem_env import Hand, Rules  # noqa: E402
from holdem_env.display import Renderer, picture, sprites  # noqa: E402
from holdem_env.display.scene import scene_of  # noqa: E402
from tests.display.hands import LONG_NAMES, played, random_states, side_pots  # noqa: E402

render = Renderer("rgb_array").render


def assert_nothing_touches(scene):
    rects = [piece.rect for piece in picture.pieces(scene)]
    assert all(pygame.Rect(0, 0, picture.WIDTH, picture.HEIGHT).contains(rect) for rect in rects)
    assert [(a, b) for a, b in itertools.combinations(rects, 2) if a.colliderect(b)] == []


@pytest.mark.parametrize("players", range(2, 11))
def test_nothing_overlaps_or_leaves_the_picture(players):
    for step, hand in enumerate(side_pots(players)):
        assert_nothing_touches(scene_of(hand, step % players, LONG_NAMES[:players]))
    for hand in random_states(players, players, showdown="choose"):
        assert_nothing_touches(scene_of(hand))


def test_no_amount_is_ever_shortened(monkeypatch):
    asked, draw = [], sprites.text
    monkeypatch.setattr(sprites, "text", lambda *arguments: asked.append(arguments) or draw(*arguments))
    sprites.tag.cache_clear()
    for hand in side_pots(10):
        list(picture.pieces(scene_of(hand, names=list("abcdefghij"))))
    assert len(asked) > 100
    assert [words for words, _, _, width in asked if sprites.text_width(words, 13) > width] == []


def test_a_seats_view_does_not_depend_on_hidden_cards():
    for hand in random_states(4, 4, showdown="choose"):
        other = hand.resample(1, seed=5)
        assert np.array_equal(render(hand, 1), render(other, 1))
        assert np.array_equal(render(hand), render(other)) == (hand.hole == other.hole)


def test_every_card_looks_different():
    cards = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"] + ["??"]
    assert len({pygame.image.tobytes(sprites.card(card, 50, 68), "RGB") for card in cards}) == 53


def test_each_frame_is_a_new_array():
    hand = Hand(seed=0)
    first = render(hand)
    assert (first.shape, first.dtype) == ((720, 1280, 3), np.uint8)
    kept = first.copy()
    first[:] = 0
    assert np.array_equal(render(hand), kept)
    assert not np.array_equal(render(played(hand, "call")), kept)


def test_odd_names_are_drawn():
    names = ["", "\0", "\ud800", "🂡撲克", "\u0301", "x" * 10**6]
    assert_nothing_touches(scene_of(played(Hand(Rules(6), seed=0), *["call"] * 24), names=names))


def test_it_survives_another_user_quitting_pygame():
    render(Hand(seed=0))
    pygame.quit()
    assert render(Hand(seed=0), names=["new", "names"]).any()


def test_the_manuals_picture_is_up_to_date():
    docs = Path(__file__).parents[2] / "docs"
    drawn = runpy.run_path(str(docs / "make_table_picture.py"))["table_picture"]()
    saved = pygame.surfarray.array3d(pygame.image.load(docs / "images" / "table.png")).swapaxes(0, 1)
    # A changed card moves the mean of its tile. Text that another SDL sets a pixel aside hardly does.
    tiles = (drawn.astype(int) - saved).reshape(9, 80, 16, 80, 3).mean(axis=(1, 3))
    assert np.abs(tiles).max() < 8
