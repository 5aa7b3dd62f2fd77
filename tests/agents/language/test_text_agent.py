import asyncio
import copy
import os
import signal
import threading
import time

import pytest

import holdem_env
from holdem_env import AgentError, Hand, InputError, Rules, Views, history
from holdem_env.agents import from_text
from holdem_env.envs.single import HoldemEnv
from holdem_env.evaluation import Interrupted, evaluate, local_best_response, write_report


def calling(prompt):
    return "Call."


def views_of(count):
    return Views.of([Hand(seed=seed) for seed in range(count)])


def test_the_prompt_says_which_cards_came_when_and_who_bet():
    hand = Hand(Rules(ante=5), hole=["AsKd", "7c2h"], board="KsTh7s4d2c")
    for move in "raise 60", "call", "check", "bet 80", "raise 200", "call":
        hand.play(move)
    prompts = []
    from_text(lambda prompt: prompts.append(prompt) or "check").strategy(hand)
    assert prompts[0].splitlines()[2:] == [
        "No-limit Texas Hold'em, small blind 10, big blind 20, ante 5.",
        "Seat 0 (button, small blind): active, stack 735, bet 0.",
        "Seat 1 (you, big blind): active, stack 735, bet 0.",
        "Preflop: seat 0 raises to 60, seat 1 calls to 60.",
        "Flop (Ks Th 7s): seat 1 checks, seat 0 bets 80, seat 1 raises to 200, seat 0 calls to 200.",
        "Turn (4d).",
        "Your cards: 7c 2h. Board: Ks Th 7s 4d. Pot: 530.",
        "Your move: check, bet N (to a total N from 20 to 735), all-in.",
    ]
    assert "Flop: seat 1 checks, seat 0 raises to 80," in Views.of(hand).text()
    with pytest.raises(InputError, match="version must be a whole number from 1 to 2"):
        Views.of(hand).text(version=3)


def test_it_is_asked_about_real_turns_only():
    model = from_text(calling)
    result = evaluate([model, "tight-aggressive"], hands=60, seed=0, estimator="aivat", details=True)
    own = result.agents[0]
    assert model.calls == own.decisions > 60
    assert (own.extra_questions, own.illegal_moves, result.duplicate) == (0, 0, True)
    with pytest.raises(InputError, match="real turns only"):
        local_best_response(model)
    assert model.calls == own.decisions


def test_it_asks_again_and_says_why():
    prompts, replies = [], iter(["I fold. I call.", "raise to 30", "raise to 45"])
    model = from_text(lambda prompt: prompts.append(prompt) or next(replies))
    assert model.strategy(Hand()) == {"raise 45": 1.0}
    assert "different moves (fold, call) and no final one" in prompts[1]
    assert "from 40 to 1000" in prompts[2].splitlines()[-2]
    assert len({prompt.splitlines()[-1] for prompt in prompts}) == 1
    assert (model.calls, model.replaced_moves) == (3, 0)


def test_a_replaced_move_is_counted_and_marked(tmp_path):
    reply = '</script>\x1b[2J"\n\ud800 hm'
    model, record = (
        from_text(lambda prompt: reply if "Board: none" not in prompt else "call"),
        tmp_path / "h.phhs",
    )
    with pytest.warns(UserWarning, match="replaced by a check or a fold") as caught:
        result = evaluate([model, "always-call"], hands=60, seed=0, record=record, details=True)
    assert len(caught) == 1
    assert "\x1b" not in str(caught[0].message)
    assert result.agents[0].illegal_moves == model.replaced_moves == 3 * 60
    assert model.calls == 60 + 3 * 3 * 60
    for replay in (replays := list(history.replay(record))):
        assert replay.status == "ok"
    marked = [line for line in record.read_text().split('", "') if "# replaced: replied" in line]
    assert (len(replays), len(marked)) == (60, 3 * 60)
    assert "\x1b" not in record.read_text()
    write_report(result, tmp_path / "report.html")
    assert "</script>\x1b" not in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(AgentError, match="it states no move"):
        evaluate([model, "always-call"], hands=60, on_illegal="error")


def test_in_push_fold_it_is_offered_nothing_else():
    def ask(prompt):
        if "Your move: fold, all-in." not in prompt:
            return "call"
        return "all-in" if "must be all-in" in prompt else "raise 60"

    result = evaluate([from_text(ask), "always-fold"], hands=60, seed=0, actions="push-fold")
    assert (result.agents[0].raw_bb_per_100, result.agents[0].illegal_moves) == (75, 0)


def test_it_can_be_an_opponent_and_be_copied():
    env = HoldemEnv(opponents=copy.deepcopy(from_text(lambda _: "I go all in")))
    env.reset(seed=0)
    while not env.step(1)[2]:
        pass
    assert env.hand.history[-1].all_in


def test_plain_calls_run_so_many_at_once():
    meeting, threads = threading.Barrier(4, timeout=30), set()

    def ask(prompt):
        threads.add(threading.get_ident())
        meeting.wait()
        return "fold" if "Your cards: A" in prompt else "call"

    views = views_of(24)
    moves, _ = from_text(ask, concurrency=4).policy(views)
    assert ((moves == holdem_env.agents.FOLD) == (views.hole[:, 0] // 4 == 12)).all()
    assert len(threads) == 4


def test_async_calls_share_one_loop_also_inside_a_running_one():
    meeting, loops = asyncio.Barrier(4), set()

    async def ask(prompt):
        loops.add(asyncio.get_running_loop())
        await meeting.wait()
        return "call"

    model = from_text(lambda prompt: ask(prompt), concurrency=4, timeout=30)

    async def notebook():
        return model.policy(views_of(8))

    asyncio.run(notebook())
    model.policy(views_of(4))
    assert (model.calls, len(loops)) == (12, 1)


@pytest.mark.parametrize("is_async", [False, True])
def test_a_hung_call_stops_the_run(is_async):
    over = threading.Event()
    model = from_text(lambda _: asyncio.sleep(60) if is_async else over.wait(60), timeout=0.05)
    with pytest.raises(AgentError, match=r"no reply in 0\.05 s"):
        model.strategy(Hand())
    over.set()


@pytest.mark.parametrize("error", [ConnectionError("refused"), KeyboardInterrupt()])
def test_after_an_error_no_call_starts_and_those_under_way_are_kept(tmp_path, error):
    meeting, started = threading.Barrier(4, timeout=30), []

    def ask(prompt):
        started.append(prompt)
        if meeting.wait() == 0:
            raise error
        time.sleep(0.3)
        return "call"

    model = from_text(ask, concurrency=4, journal=tmp_path / "calls.jsonl")
    with pytest.raises(AgentError if isinstance(error, Exception) else Interrupted):
        evaluate([model, "always-call"], hands=60)
    assert (len(started), (tmp_path / "calls.jsonl").read_text().count('"reply"')) == (4, 3)


def test_ctrl_c_does_not_wait_for_a_hung_call():
    over = threading.Event()

    def ask(prompt):
        os.kill(os.getpid(), signal.SIGINT)
        over.wait(60)
        over.set()

    with pytest.raises(Interrupted):
        evaluate([from_text(ask, concurrency=1), "always-call"], hands=60)
    assert not over.is_set()
    over.set()


def test_bad_arguments_and_answers():
    for keywords in {"concurrency": 0}, {"retries": -1}, {"timeout": "long"}:
        with pytest.raises(InputError, match=next(iter(keywords))):
            from_text(calling, **keywords)
    with pytest.raises(InputError, match="takes a function"):
        from_text("gpt")
    with pytest.raises(AgentError, match="text of the reply, not a dict"):
        from_text(lambda _: {"content": "call"}).strategy(Hand())
    with pytest.raises(InputError, match="not due"):
        from_text(calling).policy(Views.of(Hand(), seat=1))
