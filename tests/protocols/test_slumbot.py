"""`play_slumbot` against a stand-in."""

import json
import re
import shutil
import socket
import time

import numpy as np
import pytest

from holdem_env import Agent, Hand, InputError, PeerError, Rules, agents
from holdem_env.evaluation import Interrupted, play_slumbot
from holdem_env.evaluation.luck.remote_hands import aivat_light_correction, all_in_correction
from holdem_env.history import HandWriter, replay
from holdem_env.protocols import slumbot
from tests.conftest import ROOT
from tests.protocols.stand_ins import Slumbot, mutations


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(slumbot, "PAUSES", (0, 0, 0))


def ours(path, name):
    return [hand.fields["finishing_stacks"][hand.players.index(name)] - 20_000 for hand in replay(path)]


@pytest.mark.parametrize(
    ("tells", "estimator"), [("always", "aivat-light"), ("showdown", "all-in"), ("never", "raw")]
)
def test_a_run_is_recorded_and_scored_as_its_cards_allow(tells, estimator, tmp_path):
    service, record = Slumbot(tells), tmp_path / "run.phhs"
    with service.served() as url:
        result = play_slumbot("random", url, hands=60, seed=0, record=record)
    assert ours(record, "random") == service.won
    assert {hand.status for hand in replay(record)} <= {"ok", "undetermined" if tells == "never" else "ok"}
    assert (result.hands, result.estimator, result.unfinished) == (60, estimator, 0)
    assert result.bb_per_100 == pytest.approx(np.mean(service.won))
    assert result.ci95 == pytest.approx(2.001 * np.std(service.won, ddof=1) / 60**0.5, rel=1e-3)
    assert (result.less_luck_ci95 < result.ci95) == (tells != "never")


def test_a_replaced_move_is_marked_in_the_record(tmp_path):
    model, record = agents.from_text(lambda _: "Hm.", retries=0), tmp_path / "run.phhs"
    with Slumbot().served() as url, pytest.warns(UserWarning, match="replaced"):
        play_slumbot(model, url, hands=6, seed=0, record=record)
    assert len(re.findall("(?:f|cc) # replaced: replied 'Hm.'", record.read_text())) == model.calls > 0


def test_a_tie_with_unseen_cards_is_recorded_without_a_winner(tmp_path):
    start = {"token": "t", "client_pos": 1, "hole_cards": ["2c", "3d"], "action": ""}
    end = start | {"action": "b20000c///", "board": ["As", "Ks", "Qs", "Js", "Ts"], "winnings": 0}
    faults = {0: lambda to: to.send(json.dumps(start)), 1: lambda to: to.send(json.dumps(end))}
    with Slumbot(faults=faults).served() as url:
        assert play_slumbot("all-in", url, hands=1, record=tmp_path / "run.phhs").chips == 0
    assert [hand.status for hand in replay(tmp_path / "run.phhs")] == ["undetermined"]


def test_the_corrections_have_the_mean_0():
    """Both play by their cards, we fold at random too, and the board of a hand that ends early is unknown."""
    rng, rules, rows = np.random.default_rng(0), Rules(stack=200), []
    for seed in range(1500):
        hand, chances = Hand(rules, button=seed % 2, seed=seed), {}
        while not hand.is_over:
            is_strong = bool({*hand.hole[hand.actor][::2]} & {"A", "K", *hand.board[::2]})
            folds = 0.6 * (hand.to_call > 0 and not is_strong)
            if hand.actor == 0:
                chances[len(hand.history)] = folds
            pushes = is_strong and hand.max_raise_to and hand.actor == 1
            hand.play("fold" if rng.random() < folds else "all-in" if pushes else "call")
        hand.record["board"][0, len(hand.board) // 2 :] = -1
        rows.append(
            (hand.payoffs[0], all_in_correction(hand, 0, rng), aivat_light_correction(hand, 0, chances, rng))
        )
    won, *corrections = np.transpose(rows)
    for correction in corrections:
        assert abs(correction.mean()) < 3 * correction.std() / len(won) ** 0.5
    assert won.std() > (won + corrections[0]).std() > (won + corrections[1]).std()


def test_a_stopped_run_goes_on_from_its_record(tmp_path):
    class Tiring(Agent):
        turns = 0

        def policy(self, views):
            self.turns += 1
            if self.turns == 25:
                raise KeyboardInterrupt
            return np.array([agents.CALL]), None

    service, record, agent = Slumbot(), tmp_path / "run.phhs", Tiring()
    with service.served() as url:
        with pytest.raises(Interrupted) as stop:
            play_slumbot(agent, url, hands=20, record=record)
        assert 0 < stop.value.result.hands == len(service.won) < 20
        result, asked = play_slumbot(agent, url, hands=20, record=record), len(service.requests)
        again = play_slumbot(agent, url, hands=20, record=record)
        assert len(service.requests) == asked
        with pytest.raises(InputError, match="a run of the agent 'Tiring', not of 'random'"):
            play_slumbot("random", url, record=record)
    assert (result.hands, result.chips, ours(record, "Tiring")) == (20, sum(service.won), service.won)
    assert (again.less_luck_bb_per_100, again.ci95) == (result.less_luck_bb_per_100, result.ci95)


def test_the_sample_run_goes_on_even_if_its_last_hand_was_cut_off(tmp_path):
    record = shutil.copy(ROOT / "tests/samples/slumbot-v1.phhs", tmp_path / "run.phhs")
    won, service = ours(record, "always-call"), Slumbot()
    with service.served() as url:
        assert play_slumbot("always-call", url, hands=3, record=record).chips == sum(won)
        record.write_bytes(record.read_bytes()[:-30])
        result = play_slumbot("always-call", url, hands=4, record=record)
        assert (result.chips, result.estimator) == (sum(won[:2] + service.won), "aivat-light")
        assert "run.phhs[3] is damaged" in result.warnings[0]
        record.write_text(record.read_text().replace("version = 1", "version = 2"))
        with pytest.raises(InputError, match="format version 2"):
            play_slumbot("always-call", url, record=record)
        HandWriter(other := tmp_path / "other.phhs").write(Hand())
        with pytest.raises(InputError, match="of no run against Slumbot"):
            play_slumbot("always-call", url, record=other)


def drip(handler):
    for byte in b"HTTP/1.0 200 OK\r\nX: " + b"x" * 1000:
        handler.wfile.write(bytes([byte]))
        time.sleep(0.02)


LOST = {
    "closed": lambda handler: None,
    "busy": lambda handler: handler.send("Busy", 503),
    "cut": lambda handler: handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\n{"),
    "dripping": drip,
}


@pytest.mark.parametrize("fault", LOST)
def test_a_move_that_may_have_been_made_is_not_made_again(fault):
    service = Slumbot(seed=1)
    with service.served() as url:
        play_slumbot("always-call", url, hands=1)  # In the next hand we have the button.
        start = len(service.requests)
        service.faults = {start + 1: LOST[fault]}
        result = play_slumbot("always-fold", url, hands=3, timeout=1.5)
    asked = [(path.rpartition("/")[2], body) for path, body in service.requests[start:]]
    assert asked[1:3] == [("act", {"incr": "f", "token": f"token-{start + 1}"}), ("new_hand", {})]
    assert (result.hands, result.unfinished, "given up" in result.warnings[-1]) == (3, 1, True)


def test_a_service_that_stays_away_gets_four_tries():
    service = Slumbot(faults=dict.fromkeys(range(99), LOST["busy"]))
    with service.served() as url, pytest.raises(PeerError, match=r"status 503.*last of 4 tries"):
        play_slumbot("random", url)
    assert len(service.requests) == 4
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(PeerError, match=r"Cannot reach Slumbot.*last of 4 tries"):
            play_slumbot("random", f"http://127.0.0.1:{closed.getsockname()[1]}")


def changed(**fields):
    return lambda handler: handler.send(json.dumps(handler.reply | fields))


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda handler: handler.send("<html>"), "sent nonsense, b'<html>'"),
        (lambda handler: handler.send("[" * 50_000), "sent nonsense"),
        (lambda handler: handler.send(" " * 10**6), "over 65,536 bytes"),
        (lambda handler: handler.wfile.write(b"hello\r\n"), "nonsense in place of HTTP"),
        (lambda handler: handler.send("Not here", 404), "status 404: 'Not here'"),
        (changed(error_msg="No\x1b[2J"), "refused the request act: 'No\\x1b[2J'"),
        (changed(winnings=7), "our winnings are -50"),
        (changed(winnings=None), "the hand is over"),
        (changed(action="c"), "does not go on from 'f'"),
        (changed(hole_cards=["As", "As"]), "appears twice"),
    ],
)
def test_nonsense_ends_the_run_and_finished_hands_are_kept(fault, words, tmp_path):
    service, record = Slumbot(), tmp_path / "run.phhs"
    with service.served() as url:
        play_slumbot("always-fold", url, hands=1, record=record)
        service.faults = {len(service.requests) + 1: fault}
        with pytest.raises(PeerError, match=re.escape(words)) as failure:
            play_slumbot("always-fold", url, record=record)
    assert failure.value.result.hands == len(list(replay(record))) == 1


def test_fuzzed_replies_give_a_hand_or_our_error():
    start = '{"token": "t", "client_pos": 0, "hole_cards": ["2c", "3d"], "board": [], "action": "b20000"}'
    end = start.replace(
        "[]", '["As", "Ks", "Qd", "Js", "4h"], "bot_hole_cards": ["Ah", "Ad"], "winnings": -20000'
    )
    outcomes = set()
    for text in mutations(start + "\t" + end.replace("b20000", "b20000c///"), 1500):
        table, replies = (
            slumbot.SlumbotTable("http://127.0.0.1:1", 1),
            iter([*text.encode().split(b"\t"), b""]),
        )
        table._service.post = lambda *_, replies=replies: next(replies)
        try:
            outcomes.add(table.play_hand(lambda hand: agents.CALL).payoffs[0])
        except PeerError as error:
            outcomes.add(str(error).isprintable())
    assert outcomes == {-20000, True}


def test_no_other_address_is_contacted(monkeypatch):
    elsewhere = Slumbot()
    with elsewhere.served() as other:
        for name in "http_proxy", "HTTP_PROXY", "all_proxy":
            monkeypatch.setenv(name, other)
        monkeypatch.setenv("no_proxy", "")
        with Slumbot().served() as url:
            for path in "", "/", "/slumbot", "/slumbot/api/":
                assert play_slumbot("random", url + path, hands=1).hands == 1
        service = Slumbot(faults={0: lambda to: to.send("", 307, Location=f"{other}/slumbot/api/new_hand")})
        with service.served() as url, pytest.raises(PeerError, match="redirect"):
            play_slumbot("random", url)
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    "url", ["", "127.0.0.1:1", "ftp://127.0.0.1", "http://", "http://a:b@127.0.0.1", None]
)
def test_a_bad_address_is_refused(url):
    with pytest.raises(InputError, match="must look like https://HOST"):
        play_slumbot("random", url)


def test_the_command_records_to_a_new_file(holdem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (service := Slumbot()).served() as url:
        status, out, err = holdem("connect", "random", "--slumbot", url, "--hands", 5)
        [record] = tmp_path.iterdir()
        assert (status, "with less luck (aivat-light)" in out, f"--record {record.name}" in err) == (
            0,
            True,
            True,
        )
        _, out, _ = holdem("connect", "random", "--slumbot", url, "--hands", 8, "--record", record, "--json")
    assert (json.loads(out)["hands"], json.loads(out)["chips"]) == (8, sum(service.won))
