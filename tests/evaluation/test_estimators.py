import functools

import numpy as np
import pytest

from holdem_env.evaluation import evaluate, exact_value
from holdem_env.evaluation.arena.duplicate import Arena
from holdem_env.evaluation.arena.players import load_players
from holdem_env.evaluation.luck.estimators import ESTIMATORS, Scores
from holdem_env.sim.game import Game
from tests.evaluation.players import Bettor, Pusher, Secretive

PUSH_FOLD = dict(actions="push-fold", stack=200)


@functools.cache
def truth():
    return exact_value(Pusher(0.5), Pusher(2), **PUSH_FOLD).bb_per_100


def same_hands(agents, blocks, effort, **settings):
    """By estimator, each seat's chips and its player. The deals are independent."""
    game = Game(**settings)
    arena = Arena(game, load_players(agents, game), seed=1, duplicate=False)
    scores, found = Scores(arena, ESTIMATORS, effort), []
    for _ in range(blocks):
        for rows in arena.play(arena.max_groups, scores.watchers):
            found.append(scores.chips(rows) | {"player": arena.seating[rows]})
    return {name: np.concatenate([block[name] for block in found]) for name in found[0]}


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("hide", [None, dict(stateful=False), dict(stateful=True)])
def test_estimators_agree_with_the_exact_push_fold_value(estimator, hide):
    first = Secretive(Pusher(0.5), **hide) if hide else Pusher(0.5)
    hands = 4000 if estimator == "aivat" else 30_000
    agent = evaluate([first, Pusher(2)], hands=hands, seed=2, estimator=estimator, **PUSH_FOLD).agents[0]
    assert abs(agent.bb_per_100 - truth()) < 1.7 * agent.ci95 < 15


GAMES = {
    "heads-up": ([Bettor(), "tight-aggressive"], {}),
    "hidden": ([Bettor(), Secretive(Bettor())], dict(showdown="choose")),
    "side pots": (
        [Bettor(), "random", Bettor()],
        dict(num_players=4, stack_range=(5, 300), ante=3, big_blind_ante=20, straddle=40),
    ),
    "matches": ([Bettor(), "random"], dict(num_players=3, stack=100, episode="match", max_hands=3)),
}


def check_against_raw(game, blocks):
    agents, settings = GAMES[game]
    chips = same_hands(agents, blocks, 0.2, **settings)
    spreads = {}
    for name in ESTIMATORS[1:]:
        assert np.abs(chips[name].sum(axis=1)).max() < 1e-6
        own = chips[name][chips["player"] == 0]
        correction = own - chips["raw"][chips["player"] == 0]
        assert abs(correction.mean()) < 3.5 * correction.std() / len(own) ** 0.5, name
        spreads[name] = own.std()
    assert spreads["aivat"] < spreads["aivat-light"] < spreads["all-in"]


@pytest.mark.parametrize("game", GAMES)
def test_corrections_have_no_mean_and_lessen_the_spread(game):
    check_against_raw(game, blocks=4)


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES)
def test_corrections_have_no_mean_in_a_long_run(game):
    check_against_raw(game, blocks=60)


def coverage(repeats, **arguments):
    runs = (
        evaluate([Pusher(0.5), Pusher(2)], seed=seed, **arguments, **PUSH_FOLD) for seed in range(repeats)
    )
    return np.mean([abs(run.agents[0].bb_per_100 - truth()) <= run.agents[0].ci95 for run in runs])


@pytest.mark.parametrize("estimator", ["raw", "aivat-light"])
def test_the_interval_covers_the_truth(estimator):
    assert 0.9 <= coverage(200, hands=200, estimator=estimator) <= 0.99


@pytest.mark.long
@pytest.mark.parametrize(
    "arguments",
    [
        *(dict(hands=300, estimator=estimator) for estimator in ESTIMATORS),
        dict(hands=60, estimator="aivat-light"),
        dict(hands=300, duplicate=False, estimator="aivat-light"),
        dict(until=4, estimator="aivat-light"),
    ],
    ids=str,
)
def test_the_interval_covers_the_truth_in_2000_repeats(arguments):
    share = coverage(2000, **arguments)
    print(f"{share:.2%}")
    assert 0.93 <= share <= 0.97
