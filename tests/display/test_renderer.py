import copy
import pickle
import subprocess
import sys

import pytest

from holdem_env import Hand, HoldemError, InputError
from holdem_env.display import RENDER_MODES, Renderer
from tests.display.hands import random_states


@pytest.fixture
def pygame():
    return pytest.importorskip("pygame")


@pytest.mark.parametrize("mode", RENDER_MODES)
def test_rendering_changes_nothing_and_a_used_renderer_can_be_copied(mode, pygame):
    renderer = Renderer(mode)
    for hand in random_states(1, 3):
        before = pickle.dumps(hand)
        renderer.render(hand, seat=0)
        assert pickle.dumps(hand) == before
    assert copy.deepcopy(renderer).mode == pickle.loads(pickle.dumps(renderer)).mode == mode
    renderer.close()
    renderer.close()


def test_an_unknown_mode_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'rgb_array'"):
        Renderer("rgb-array")


def test_pygame_is_not_loaded_until_a_picture_is_drawn():
    code = (
        "import sys, holdem_env.display as d; d.Renderer('human').close(); assert 'pygame' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("mode", ["rgb_array", "human"])
def test_without_the_extra_the_message_says_what_to_install(mode, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(ImportError, match=r"pip install .\.\[render\].. in the project's folder"):
        Renderer(mode).render(Hand(seed=0))
    assert "Pot 30" in Renderer("ansi").render(Hand(seed=0))


def test_a_screen_that_cannot_be_opened_is_an_error(pygame, monkeypatch):
    pygame.display.quit()
    monkeypatch.setenv("SDL_VIDEODRIVER", "none-such")
    with pytest.raises(HoldemError, match=r'found no screen\. Use "ansi"'):
        Renderer("human").render(Hand(seed=0))


def test_falling_back_to_no_screen_is_a_warning(pygame, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    renderer = Renderer("human")
    with pytest.warns(RuntimeWarning, match="found no screen"):
        renderer.render(Hand(seed=0))
    renderer.close()


def test_the_window_shows_the_picture_until_it_is_closed(pygame):
    hand, renderer, other = Hand(seed=0), Renderer("human"), Renderer("human")
    renderer.render(hand)
    other.render(hand)
    window = renderer._window._window
    shown = pygame.surfarray.array3d(window.get_surface()).swapaxes(0, 1)
    assert (shown == Renderer("rgb_array").render(hand)).all()

    pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE, window=window))
    for each in (other, renderer, renderer):
        each.render(hand)
    assert renderer._window._window is None
    assert other._window._window is not None
    pygame.quit()  # As another environment's close() may do.
    other.render(hand)
    other.close()
