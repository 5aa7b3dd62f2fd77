"""Our agents at somebody else's dealer."""

import json
import re
import socket

import numpy as np
import pytest

from holdem_env import Agent, AgentError, InputError, PeerError, Rules
from holdem_env.agents import CALL, FOLD
from holdem_env.evaluation import Interrupted, play_acpc
from holdem_env.history import replay
from holdem_env.history.formats.acpc.games import USUAL_GAMES, game_lines
from tests.protocols.stand_ins import dealer, match_states, mutations, random_hand

NO_LIMIT = USUAL_GAMES["holdem.nolimit.2p.reverse_blinds.game"]
WALK = ["MATCHSTATE:0:0::Ah8s|", "MATCHSTATE:0:0:f:Ah8s|"]
SHOWDOWN = [
    "MATCHSTATE:1:1::|5dJd",
    "MATCHSTATE:1:1:c:|5dJd",
    "MATCHSTATE:1:1:cr251:|5dJd",
    "MATCHSTATE:1:1:cr251c/:|5dJd/2sTh2h",
    "MATCHSTATE:1:1:cr251c/r20000:|5dJd/2sTh2h",
    "MATCHSTATE:1:1:cr251c/r20000c//:6sKs|5dJd/2sTh2h/Qh/8h",
]


class Scripted(Agent):
    stateful = True

    def __init__(self, moves):
        self.moves, self.turns, self.ends = iter(moves), [], []

    def policy(self, views):
        self.turns.append(views)
        if isinstance(move := next(self.moves), BaseException):
            raise move
        return np.array([move]), None

    def end_hand(self, views):
        self.ends.append(views)


@pytest.mark.parametrize("seat", [1, 2])
def test_our_replies_are_those_that_the_real_dealer_got(shared, seat):
    text = (shared / "hands/acpc/2p.nolimit.messages.log").read_text().partition("MATCHSTATE:0:76:")[0]
    sent, replies = (re.findall(rf"^{way} {seat} at \S+ (\S+)$", text, re.M) for way in ("TO", "FROM"))
    sent = [state for state in sent if state.split(":")[2] != "76"]
    logged = list(replay(shared / "hands/acpc/2p.nolimit.log"))[:76]
    own = [(hand, hand.players.index(f"p{seat}")) for hand in logged]
    moves = [
        {"raise": move.amount, "fold": FOLD}.get(move.kind, CALL)
        for hand, position in own
        for move in hand.hand.history
        if move.seat == position
    ]
    with dealer(sent) as (address, heard):
        result = play_acpc(Scripted(moves), address, NO_LIMIT)
    assert heard == [f"{line}\r\n".encode() for line in ["VERSION:2.0.0", *replies]]
    assert (result.hands, result.chips) == (76, sum(hand.payoffs[position] for hand, position in own))
    assert result.less_luck_ci95 < result.ci95  # These players go all-in often.


@pytest.mark.parametrize(
    "settings",
    [{"num_players": 6}, {"variant": "limit", "num_players": 3}, {"variant": "leduc"}, {"variant": "kuhn"}],
    ids=str,
)
def test_a_match_is_followed_and_recorded(settings, tmp_path):
    rules = Rules(**settings)
    hands = [random_hand(rules, seed, seed % rules.num_players) for seed in range(40)]
    with dealer(match_states(hands, 1)) as (address, heard):
        result = play_acpc("random", address, rules, record=tmp_path / "hands.phhs", seed=0)
    assert (
        len(heard) - 1 == result.decisions == sum(move.seat == 1 for hand in hands for move in hand.history)
    )
    assert result.chips == pytest.approx(sum(hand.payoffs[1] for hand in hands), abs=1)
    recorded = list(replay(tmp_path / "hands.phhs"))
    assert {hand.status for hand in recorded} == {"ok"}
    assert [hand.payoffs[hand.players.index("random")] for hand in recorded] == [h.payoffs[1] for h in hands]


def test_an_agent_with_memory_sees_one_series_from_one_seat():
    agent = Scripted([CALL] * 6)
    with dealer(["# a comment", *WALK, *SHOWDOWN, *SHOWDOWN]) as (address, _):
        play_acpc(agent, address, NO_LIMIT)
    assert [views.payoffs[0, 0] for views in agent.ends] == [50, -20000, -20000]
    assert [views.hand_number[0] for views in agent.turns] == [1, 1, 1, 2, 2, 2]
    assert [views.new_episode[0] for views in agent.turns] == [True] + [False] * 5
    assert [views.to_call[0] for views in agent.turns[:3]] == [50, 151, 19749]
    assert agent.turns[-1].tallies[0, :, 0].tolist() == [2, 2]
    assert {(views.seat[0], views.table_id[0]) for views in agent.turns + agent.ends} == {(0, 0)}


def test_max_hands_cuts_the_match_into_series():
    agent = Scripted([CALL] * 9)
    with dealer(SHOWDOWN * 3) as (address, _):
        play_acpc(agent, address, NO_LIMIT, max_hands=2)
    assert [views.new_episode[0] for views in agent.turns[::3]] == [True, False, True]
    assert [views.episode_over[0] for views in agent.ends] == [False, True, False]


def test_only_legal_moves_are_sent():
    states = ["MATCHSTATE:0:0::Ah8s|", "MATCHSTATE:0:0:c:Ah8s|", "MATCHSTATE:0:0:cc/:Ah8s|/2sTh2h"]
    states += ["MATCHSTATE:0:0:cc/r200:Ah8s|/2sTh2h", "MATCHSTATE:0:0:cc/r200f:Ah8s|/2sTh2h"]
    with dealer(states) as (address, heard):
        result = play_acpc(Scripted([FOLD, 3]), address, NO_LIMIT, on_illegal="nearest")
    assert ([line.split(b":")[-1] for line in heard[1:]], result.illegal_moves) == (
        [b"c\r\n", b"r200\r\n"],
        1,
    )


def test_a_split_pot_is_counted_as_the_dealer_counts_it():
    rules, cards = Rules(num_players=3, stack=100, small_blind=5, big_blind=10), "/AsKsQs/Js/Ts"
    with dealer([f"MATCHSTATE:1:0:r100fc///:|2c3d|2h3h{cards}"]) as (address, _):
        assert play_acpc("always-call", address, rules).chips == 2.5


def test_a_short_all_in_reopens_the_betting_at_the_acpc():
    rules = Rules(num_players=3, stack=[130, 1000, 1000])
    with dealer(["MATCHSTATE:1:0:r100r130cr1000f///:AhAd|2c3d|2h3h/AsKs9d/Js/7c"]) as (address, _):
        assert play_acpc("always-call", address, rules).chips == -130


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (["\x1b[2Jhello"], "sent nonsense: '\\x1b[2Jhello' is not a state"),
        ([b"\xff\xfe\n"], "sent nonsense"),
        ([b"x" * 10**6], "line of over 16,384 bytes"),
        ([b"MATCHSTATE:1:1"], "closed the connection within a line"),
        (SHOWDOWN[:2], "closed the connection in the middle of hand 1"),
        (SHOWDOWN[:1] * 2, "adds no move"),
        ([SHOWDOWN[0], "MATCHSTATE:1:2::|5dJd"], "hand 1 is not over"),
        ([SHOWDOWN[0], "MATCHSTATE:1:1:c:|5dQd"], "not the one that was dealt"),
        (["MATCHSTATE:1:1:r:|5dJd"], "game file is the dealer's own"),
        (["MATCHSTATE:1:1:r30000:|5dJd"], "the player's stack 20000"),
        (["MATCHSTATE:1:1:r150:|5dJd"], "raise to 200 up to 20000"),
        (["MATCHSTATE:1:1::|5dJd|"], "3 players"),
        (["MATCHSTATE:1:1::|"], "hole cards are missing"),
        (["MATCHSTATE:1:1:cc/:|5dJd/5d2c3c"], "appears twice"),
        (["MATCHSTATE:1:1:r20000c///:|5dJd/2sTh2h/Qh/8h"], "cards are missing"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_bad_dealer_ends_the_match_and_finished_hands_are_kept(script, words, tmp_path):
    with dealer(WALK + script) as (address, _), pytest.raises(PeerError, match=re.escape(words)) as failure:
        play_acpc("always-call", address, NO_LIMIT, record=tmp_path / "hands.phhs")
    assert (failure.value.result.hands, failure.value.result.chips) == (1, 50)
    assert [hand.status for hand in replay(tmp_path / "hands.phhs")] == ["ok"]


def test_a_dealer_that_is_silent_early_or_absent():
    with (
        dealer(WALK, hangs_up=False) as (address, _),
        pytest.raises(PeerError, match=r"no message for 0\.5 s"),
    ):
        play_acpc("always-call", address, NO_LIMIT, timeout=0.5)
    with (
        dealer(WALK) as (address, _),
        pytest.raises(PeerError, match="closed the connection after 1 of 2 hands"),
    ):
        play_acpc("always-call", address, NO_LIMIT, hands=2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(PeerError, match="Start the dealer first"):
            play_acpc("always-call", f"127.0.0.1:{closed.getsockname()[1]}", NO_LIMIT)


@pytest.mark.parametrize(("stop", "error"), [(KeyboardInterrupt(), Interrupted), (KeyError(), AgentError)])
def test_a_stop_on_our_side_keeps_the_result(stop, error):
    with dealer(WALK + SHOWDOWN) as (address, _), pytest.raises(error) as failure:
        play_acpc(Scripted([stop]), address, NO_LIMIT)
    assert (failure.value.result.hands, failure.value.result.interrupted) == (1, True)


def test_fuzzed_states_give_a_result_or_our_error():
    for text in mutations("\n".join(WALK + SHOWDOWN), 150):
        with dealer([text]) as (address, _):
            try:
                assert play_acpc("always-call", address, NO_LIMIT).hands in (1, 2)
            except PeerError as error:
                assert str(error).isprintable()  # noqa: PT017


@pytest.mark.parametrize(
    "address", ["", "localhost", ":80", "localhost:x", "localhost:99999", "a@localhost:1"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        play_acpc("always-call", address, NO_LIMIT)


def test_the_command(holdem, tmp_path):
    game = tmp_path / "heads-up.game"
    game.write_text("\n".join(game_lines(NO_LIMIT)))
    with dealer(WALK + SHOWDOWN) as (address, _):
        status, out, _ = holdem("connect", "always-call", "--acpc", address, "--game", game)
    assert (status, "2 hands, -19,950 chips" in out, "-9,975.0 ±" in out) == (0, True, True)
    with dealer([*WALK, *WALK, "oops"]) as (address, _):
        status, out, err = holdem("connect", "always-call", "--acpc", address, "--game", game, "--json")
    assert [json.loads(out)[name] for name in ("hands", "bb_per_100", "ci95")] == [2, 50, 0]
    assert (status, "Error: The dealer sent nonsense" in err) == (2, True)
    assert "Give either" in holdem("connect", "always-call")[2]
    assert "needs --game" in holdem("connect", "always-call", "--acpc", address)[2]
