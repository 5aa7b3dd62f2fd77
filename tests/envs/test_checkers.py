"""The libraries' own checks, for each kind of action, observation and episode."""

import functools

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as zoo

import holdem_env

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

KINDS = [
    {},
    {"actions": "exact"},
    {"actions": "continuous"},
    {"actions": "push-fold", "stack": 200},
    {"bet_sizes": [0.33, 1]},
    {"observation": "planes"},
    {"observation": "tokens"},
    {"showdown": "choose", "stack_range": (5, 300)},
    {"stack": 10},  # The blinds leave nobody a turn.
    {"episode": "match", "max_hands": 6},
    {"episode": "match", "stack": 10},
    {"episode": "match", "max_hands": 6, "actions": "continuous", "observation": "tokens"},
]
LADDER = [
    *(
        {"variant": variant} | more
        for variant in ("limit", "flop", "leduc", "kuhn")
        for more in (
            {},
            {"actions": "exact", "observation": "planes"},
            {"actions": "continuous", "observation": "tokens"},
            {"episode": "match", "max_hands": 4, "observation": "strength"},
        )
    ),
    {"variant": "limit", "num_players": 6},
    {"variant": "leduc", "observation": "compact", "episode": "series", "max_hands": 4},
    {"variant": "kuhn", "observation": "compact"},
    {"subgame": "river"},
    {"subgame": "turn", "episode": "series", "max_hands": 4, "observation": "tokens"},
    {
        "episode": "match",
        "num_players": 4,
        "blind_levels": [(10, 20, 0), (300, 600, 50)],
        "hands_per_level": 2,
        "payouts": [2, 1],
    },
]
each_game = pytest.mark.parametrize(
    "settings",
    [kind | {"num_players": players} for kind in KINDS for players in (2, 3, 6, 10)] + LADDER,
    ids=str,
)


@each_game
def test_pettingzoo_accepts_both_environments(settings):
    aec, parallel = (
        functools.partial(make, **settings) for make in (holdem_env.env, holdem_env.parallel_env)
    )
    zoo.api_test(aec(), 30)
    zoo.seed_test(aec, 10)
    zoo.parallel_api_test(parallel(), 30)
    zoo.parallel_seed_test(parallel, 3)
    zoo.state_test(aec(), parallel(), 3)


@each_game
def test_gymnasium_accepts_the_environment(settings):
    check_env(gymnasium.make("holdem_env:Holdem-v0", **settings).unwrapped, skip_render_check=True)


@each_game
def test_stable_baselines_accepts_the_environment(settings):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    checker.check_env(gymnasium.make("holdem_env:Holdem-v0", **settings))


def test_every_render_mode_passes_the_libraries_checks():
    pytest.importorskip("pygame")
    for mode, kind in [("ansi", str), ("rgb_array", object)]:
        env = holdem_env.env(render_mode=mode)
        env.reset(seed=0)
        assert isinstance(env.render(), kind)
        single = gymnasium.make("holdem_env:Holdem-v0", render_mode=mode)  # It checks the first frame.
        single.reset(seed=0)
        assert len(single.render()) > 100


@pytest.mark.parametrize("kind", ["aec", "parallel"])
def test_the_registry_makes_them_and_its_cycles_are_hands(kind):
    assert pettingzoo.make(kind, "holdem/no_limit-v0", num_players=4, max_cycles=7).max_num_agents == 4
    assert pettingzoo.make(kind, "holdem/no_limit-v0", episode="match", max_cycles=7).game.max_hands == 7
