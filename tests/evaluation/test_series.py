"""Win rates by hand number."""

import json

import numpy as np
import pytest

from holdem_env import Agent, InputError
from holdem_env.agents import ALL_IN, FOLD
from holdem_env.evaluation import evaluate

SERIES = ("--episode", "series", "--max-hands", 4, "--hands", 240, "--seed", 0)


class WakesUp(Agent):
    """Folds until it has seen six hands, and then moves all-in."""

    def policy(self, views):
        is_awake = (views.tallies[:, 0, 0] >= 6) & (views.max_raise_to > 0)
        return np.where(is_awake, ALL_IN, FOLD), None


def test_the_rates_of_an_agent_that_changes_its_play():
    result = evaluate([WakesUp(), "always-fold"], episode="series", max_hands=25, hands=7000, seed=0)
    rates = result.by_hand_number
    assert [first for first, _ in rates.stretches] == [1, 3, 6, 8, 11, 13, 16, 18, 21, 23]
    assert (rates.stretches[-1], rates.quarter) == ([23, 25], 6)
    waker, folder = rates.agents
    # Asleep, it gives up its blinds as the other does. Awake, it takes the big blind's in place of that.
    assert waker.bb_per_100 == [0, 0, 37.5, *[75] * 7]
    assert (waker.early, waker.late, waker.gain, folder.gain, waker.gain_ci95) == (0, 75, 75, -75, 0)
    lengths = [last - first + 1 for first, last in rates.stretches]
    assert np.average(waker.bb_per_100, weights=lengths) == pytest.approx(result.agents[0].bb_per_100)


def test_rates_are_for_each_seat_and_by_the_estimator_of_the_result():
    result = evaluate(
        ["tight-aggressive", "random"], num_players=3, episode="series", max_hands=4, hands=1200, seed=0
    )
    for agent, rates in zip(result.agents, result.by_hand_number.agents, strict=True):
        assert np.mean(rates.bb_per_100) == pytest.approx(agent.bb_per_100)
        assert agent.bb_per_100 != agent.raw_bb_per_100
        assert (rates.early, rates.late_ci95) == (rates.bb_per_100[0], rates.ci95[-1])


class Moody(Agent):
    """Keeps one mood for a whole series, so its hands are as alike as hands can be."""

    stateful = True

    def __init__(self):
        self.rng, self.moods = np.random.default_rng(0), np.zeros(10_000, int)

    def policy(self, views):
        new = views.table_id[views.new_episode]
        self.moods[new] = self.rng.choice([ALL_IN, FOLD], len(new))
        return self.moods[views.table_id], None


def test_intervals_take_a_whole_series_as_the_unit():
    result = evaluate(
        [Moody(), "always-fold"], episode="series", max_hands=40, hands=8000, seed=0, estimator="raw"
    )
    moody = result.by_hand_number.agents[0]
    # A series wins 0 or 75 bb/100, and there are 200. Hand by hand, the interval would be far narrower.
    assert moody.ci95 == pytest.approx([1.98 * 37.5 / 200**0.5] * 10, rel=0.15)
    assert (moody.gain, moody.gain_ci95) == (0, 0)


def test_only_series_have_rates_by_hand_number():
    result = evaluate(["all-in", "always-fold"], hands=60)
    assert "by_hand_number" not in result.to_dict()
    with pytest.raises(InputError, match="episode='series'"):
        result.figure()


def test_the_command_prints_and_draws_them(holdem, tmp_path):
    status, out, _ = holdem("eval", "all-in", "always-fold", *SERIES, "--plot", tmp_path / "series.png")
    assert (status, (tmp_path / "series.png").read_bytes()[:4]) == (0, b"\x89PNG")
    assert out.splitlines()[-3].split() == [
        "all-in",
        *["+75.0", "±", "0.0", "+75.0", "±", "0.0", "+0.0", "±", "0.0"],
    ]
    rates = json.loads(holdem("eval", "all-in", "always-fold", *SERIES, "--json")[1])["by_hand_number"]
    assert (rates["stretches"][1], rates["agents"][1]["bb_per_100"]) == ([2, 2], [-75] * 4)


def test_the_figure_holds_each_agents_rates():
    result = evaluate([WakesUp(), "always-fold"], episode="series", max_hands=8, hands=480, seed=0)
    waker, folder, _ = result.figure().axes[0].lines
    assert waker.get_xydata().tolist() == [[hand, 75 * (hand > 6)] for hand in range(1, 9)]
    assert folder.get_ydata()[-1] == -75


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--plot", "a.png"], "--episode series"),
        ([*SERIES, "--round-robin", "--plot", "a.png"], "no --round-robin"),
        ([*SERIES, "--plot", "a.gif"], ".png or a .pdf"),
        ([*SERIES, "--plot", "absent/a.png"], "folder is missing"),
    ],
)
def test_a_plot_that_cannot_be_drawn_is_refused_before_play(holdem, flags, reason):
    status, out, err = holdem("eval", "all-in", "always-fold", *flags)
    assert (status, out, reason in err) == (2, "", True)
