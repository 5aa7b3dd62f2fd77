"""The render modes as the environments offer them."""

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import render_test

import holdem_env

pytest.importorskip("pygame")


def test_pettingzoos_render_test():
    render_test(holdem_env.env)


def test_the_parallel_and_vector_environments_render():
    parallel = holdem_env.parallel_env(render_mode="rgb_array")
    parallel.reset(seed=0)
    assert parallel.render().shape == (720, 1280, 3)
    vector = gymnasium.make_vec("holdem_env:Holdem-v0", 3, opponents="always-call", render_mode="ansi")
    vector.reset(seed=0)
    assert len(set(vector.render())) == 3
    assert all("[## ##]" in frame for frame in vector.render())


def test_render_seat_hides_the_other_cards():
    views = {}
    for seat in (None, 1):
        env = holdem_env.env(render_mode="ansi", render_seat=seat)
        env.reset(seed=0, options={"hole": ["AsAh", "KdKc"]})
        views[seat] = ["As Ah" in env.render(), "Kd Kc" in env.render()]
    assert views == {None: [True, True], 1: [False, True]}


def test_rendering_does_not_change_what_is_dealt_or_played():
    def transcript(render_mode):
        env = gymnasium.make("holdem_env:Holdem-v0", opponents="random", render_mode=render_mode)
        seen = [env.reset(seed=1)[0]]
        for _ in range(12):
            if render_mode:
                env.render()
            observation, _, terminated, _, _ = env.step(1)
            seen.append(env.reset()[0] if terminated else observation)
        return seen

    assert np.array_equal(transcript("rgb_array"), transcript(None))


def test_record_video_saves_a_frame_for_each_step(tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = gymnasium.make("holdem_env:Holdem-v0", opponents="always-call", render_mode="rgb_array")
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos")) as env:
        env.reset(seed=0)
        steps = 1
        while not env.step(1)[2]:
            steps += 1
        last = env.unwrapped.render()
    with moviepy.VideoFileClip(next((tmp_path / "videos").glob("*.mp4"))) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) == steps + 1
    assert np.abs(frames[-1].astype(int) - last).mean() < 4
