import json

import numpy as np
import pytest

from holdem_env import InputError, agents
from holdem_env.evaluation import (
    Interrupted,
    endgame_best_response,
    evaluate,
    write_report,
)
from tests.evaluation.players import REMEMBERS, SAMPLES, Wrapped

SHORT = {"stack": 120}  # Few bets fit, so that whole hands have small trees.


@pytest.mark.long
@pytest.mark.parametrize(("street", "spots", "hands"), [("river", 200, 4000), ("turn", 30, 600)])
def test_an_endgame_response_wins_in_the_arena_what_was_computed(street, spots, hands):
    result = endgame_best_response("loose-passive", from_street=street, spots=spots, cut=0, seed=0, **SHORT)
    played = evaluate([result.best_response, "loose-passive"], hands=hands, seed=0, estimator="raw", **SHORT)
    interval = np.hypot(played.agents[0].ci95, result.ci95)
    assert played.agents[0].bb_per_100 == pytest.approx(result.bb_per_100, abs=interval)
    assert interval < result.bb_per_100


@pytest.mark.long
def test_the_river_figure_of_heads_up():
    result = endgame_best_response("heads-up-v1", spots=800, seed=0)
    assert result.bb_per_100 == pytest.approx(29.1, abs=np.hypot(2.5, result.ci95))
    assert result.ci95 < 2.5


def test_an_endgame_against_a_caller_is_worth_its_value_bets():
    """All hands limp to the river. There the exploiter goes all-in with the better half, or else checks."""
    result = endgame_best_response("always-call", spots=5, seed=0)
    assert (result.reached, result.spots) == (1, 5)
    assert result.bb_per_100 == pytest.approx(result.pct_of_pot * 2)
    assert result.bb_per_100 == pytest.approx(100 * 49 / 4, rel=0.05)  # Card removal adds a little.


def test_an_endgame_takes_no_shortcut_that_changes_its_figure():
    agent, game = agents.load("heads-up-v1"), {"spots": 5, "seed": 3, "stack_range": (100, 300)}
    quick, plain = (endgame_best_response(source, **game) for source in (agent, Wrapped(agent)))
    assert quick.bb_per_100 == pytest.approx(plain.bb_per_100, abs=1e-3)
    assert quick.bb_per_100 > 0


@pytest.mark.long
def test_workers_change_no_figure():
    one, two = (endgame_best_response("heads-up-v1", spots=6, seed=0, workers=count) for count in (1, 2))
    assert one == two


def test_an_agent_that_never_reaches_the_street_is_said_to():
    result = endgame_best_response("all-in", seed=0)
    assert (result.bb_per_100, result.spots, result.reached) == (0, 0, 0)
    assert "never came to the river" in result.warnings[0]


def test_ctrl_c_gives_the_spots_so_far():
    class Stops(Wrapped):
        boards = frozenset()

        def policy(self, views):
            self.boards |= {views.board[0].tobytes()} if views.street[0] == 3 else set()
            if len(self.boards) > 6:
                raise KeyboardInterrupt
            return super().policy(views)

    with pytest.raises(Interrupted) as stop:
        endgame_best_response(Stops(agents.load("always-call")), seed=0)
    assert (stop.value.result.spots, stop.value.result.interrupted) == (6, True)


@pytest.mark.parametrize(
    ("agent", "settings", "reason"),
    [
        (REMEMBERS, {}, "has memory"),
        (SAMPLES, {}, "no probabilities"),
        ("random", {"num_players": 6}, "two players, not 6"),
        ("random", {"from_street": "flop"}, "river.*turn"),
        ("random", {"spots": 0}, "spots must be"),
        ("random", {"sizes": [1, 0.5]}, "exploiter's sizes"),
        ("random", {"variant": "limit", "sizes": [1]}, "fixed size"),
        ("random", {"variant": "leduc"}, "not for leduc.*'exact'"),
        ("random", {"subgame": "river"}, "not for a subgame"),
        ("random", {"showdown": "choose"}, "showdown"),
        ("random", {"spot": 5}, "Did you mean 'spots'"),
    ],
)
def test_what_endgame_cannot_judge_is_refused(agent, settings, reason):
    with pytest.raises(InputError, match=reason):
        endgame_best_response(agent, **settings)


def test_the_command_for_endgame(holdem, tmp_path):
    flags = "--method", "endgame", "--spots", 5, "--seed", 2, "--sizes", "0.33,all-in", "--raise-sizes", "2"
    figures = json.loads(holdem("exploit", "always-call", *flags, "--json")[1])
    result = endgame_best_response("always-call", leaks=True, spots=5, seed=2, sizes=[0.33], raise_sizes=[2])
    assert figures == {"method": "endgame", "lower_bound": True} | result.to_dict()
    write_report(result, tmp_path / "page.html")
    assert "Endgame best response vs always-call" in (tmp_path / "page.html").read_text("utf-8")
    status, out, _ = holdem(
        "exploit", "always-call", "--method", "endgame", "--spots", 5, "--variant", "limit"
    )
    assert (status, "lower bound" in out, "100% of hands come to the river" in out) == (0, True, True)
    assert "--from belongs to --method endgame" in holdem("exploit", "random", "--from", "turn")[2]
    assert "--method endgame" in holdem("exploit", "always-fold", "--hands", 60)[1]
