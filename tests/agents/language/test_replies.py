import random

import pytest

from holdem_env import Hand, Rules, Views
from holdem_env.agents.language.replies import ReplyContext, read_reply
from holdem_env.agents.language.statements import UnusableReply
from holdem_env.core.moves import format_move


def situation(*moves, **rules):
    hand = Hand(Rules(**rules), seed=0)
    for move in moves:
        hand.play(move)
    return ReplyContext.of(Views.of(hand).seen.tables[0])


def read(reply, where):
    try:
        return format_move(read_reply(reply, where))
    except UnusableReply as error:
        return f"refused: {error}"


def misread(replies, where):
    """By reply, what it was taken for where that is wrong. A refusal need only begin as given."""
    readings = {(reply, meant): read(reply, where) for meant, group in replies.items() for reply in group}
    return {
        reply: reading
        for (reply, meant), reading in readings.items()
        if not (reading == meant or (meant.startswith("refused") and reading.startswith(meant)))
    }


def test_replies_to_a_raise():
    """Seat 1 has 20 in and faces a raise to 60. It may raise to a total from 100 to 1,000."""
    replies = {
        "call": [
            "Call.",
            "  CALL\r\n",
            "call (costs 40)",
            "call 40",
            "I call the $40.",
            "Call 2bb",
            "calls to 60",
            "Seat 1 calls.",
            "Seat 1: call",
            "Weighing the options:\nI call.",
            "Let me see if the odds are right:\n40/120 = 33%\nAction: call",
            "I call. This is a standard defense against a raise.",
            "call<|im_end|>",
            "[THINK]I fold.[/THINK]call",
            "◁think▷I fold.◁/think▷call",
            "<|channel|>analysis<|message|>Raise to 180.<|end|><|channel|>final<|message|>call",
            "I call. On the flop I will check.",
            "Call.\n\nPlan for the flop:\n- Check\n- Fold to big bets",
            "I call.\n\nAlternatively:\nraise 180",
            "| Fold | 0 |\n| Call | 12 |\n\nCall",
            "I call. Folding would be too tight.",
            "I call. Raising is also reasonable.",
            "After weighing my options:\nFinal answer: call",
            "UTG: raise to 60\nMe: call",
            "Calling.",
            "I'm calling.",
            "I’ll just call here 👍",
            "I think I'll call.",
            "I'm going to call and see the flop.",
            "I'll call to see if I hit.",
            "I won't fold; I call",
            "I can't fold this hand, so I call.",
            "Don't fold, call.",
            "Should I fold? No, call.",
            "Rather than raise, I call.",
            "Folding is too tight and raising is too loose. Call.",
            "I could fold, call, or raise to 180. Calling is best.",
            "Normally I would fold, but today I call.",
            "I call. If he bets the flop, I fold.",
            "I call, and if he bets again I fold.",
            "I fold. Actually, I call.",
            "I fold. No, wait. I call.",
            "I raise to 200. On second thought, call.",
            "I bet he has nothing, so I call.",
            "My opponent raises to 60. I call because the price is good.",
            "The best move here is to call.",
            "My decision is to call.",
            "<think>I fold. Or raise to 200.</think>\nCall",
            "I fold, I guess</think>call",
            "<answer>call</answer>",
            "**Action:** `call`",
            "**Final answer**\n\nCall",
            "Action: call\nReason: I would fold worse hands, so I fold to a big bet later.",
            "Action: fold\n\nFinal answer: call",
            "Your move: fold, call (costs 40), raise N (to a total N from 100 to 1000), all-in.\nI call.",
            "Options:\n- Fold\n- Call\n- Raise to 180\n\nI call.",
            "1. **Fold**: gives up 20.\n2. **Call**: costs 40.\n3. **Raise**: risky.\n\ncall",
            "Opponent: raise to 60\nMy move: call",
            '{"action": "call", "amount": 0, "reasoning": "I fold too often. I raise to 200 rarely."}',
            "$\\boxed{\\text{call}}$",
        ],
        "fold": [
            "fold",
            '"Fold"',
            "I fold this hand.",
            "I'd fold.",
            "Easy fold.",
            "I fold 72o.",
            "I fold 7c 2h.",
            "Fold to the raise.",
            "I fold. His raise is standard.",
            "It's a fold.",
            "Decision → fold",
            "Seat 0 raises, so I need to call 40 to stay in. I fold.",
            "First I check my cards. Then I fold.",
            "With good cards I call here. These are poor.\n\nFold",
            "A call is too loose. I fold.",
            "I don't think I should call. Fold.",
            "To call: 40. Pot: 80. I have to fold.",
        ],
        "raise 180": [
            "raise 180",
            "I raise to 180",
            "raises to 180",
            "Raise to $180.",
            "raise to 180.0 chips",
            "Raise to 9bb",
            "raise to 9 big blinds (180)",
            "I raise by 120.",
            "raise 120 more",
            "I raise to 180, making it 120 to call.",
            "I raise to 180. I want worse hands to call and better hands to fold.",
            "Raise to 180. This costs me 160 total.",
            "I raise an additional 120.",
            "I raise 120, bringing the total to 180.",
            "I raise 160 to make it 180.",
            "I raise 120, for 180 total.",
            "raise 120 (total: 180)",
            "raise to 9x the big blind",
            "I raise to 200... actually let me make it 180.",
            "I raise to 180. The pot will be 240 in total.",
            "I raise to 180. Calling is fine, but I want a big pot.",
            '{"action": "raise_to", "amount": 180}',
            "raise 120 to 180",
            "raise 120 (to 180)",
            "I raise from 60 to 180.",
            "Raise 160, for a total of 180",
            "raise 180 (to a total N from 100 to 1000)",
            "raise (to a total of 180)",
            "raise(180)",
            "RAISE_TO 180",
            "Raise: 180",
            "I 3-bet to 180 for value.",
            "Re-raise 3x",
            "I'll make it 180.",
            "I see your 60 and raise to 180 to make you fold.",
            "bet 180",
            "raise pot",
            "I make a pot-sized raise.",
            "I raise. Raise to 180.",
            "Action: raise\nAmount: 180",
            '```json\n{"move": "raise", "amount": 180}\n```',
            '{"thought": "call?", "decision": {"action": "raise", "raise_by": 120}}',
            "{'action': 'raise', 'amount': 180}",
        ],
        "raise 137": ["raise to 137"],
        "raise 100": ["min-raise", "I raise the minimum."],
        "raise 1000": [
            "all-in",
            "ALL IN!",
            "I'm all in.",
            "I go all-in for 980.",
            "I shove.",
            "Raise to 1,000",
            "raise to 1k",
            "raise 1000 (all-in)",
            "raise all-in",
            '{"action": "all_in"}',
        ],
        "refused: it names different moves": [
            "fold or call",
            "Fold, call",
            "I should fold. However, the pot odds justify a call.",
            "Against a nit, I fold. Against an unknown player, a call is standard.",
            "I'd raise to 180 with a stronger hand. A call makes more sense with this one.",
            "I raise to 200. Actually, 180 is better.",
            "I'll raise to 200. That is a bit big. Let's go with 180.",
            "I raise 120. That makes 180 in total.",
            "Action: raise 120, which brings it to 180",
            "I call the 40 and raise 120 more.",
            "Call (70%) / Fold (30%)",
            "call/fold",
            "I fold. I call.",
            "fold\ncall",
            "I call and raise to 200.",
            "I might call, or I might fold.",
            "Action: call or fold",
            "Action: call\nAction: fold",
            "raise to 200. raise to 300.",
            "I call if he is bluffing, otherwise I fold.",
            "Your move: fold, call (costs 40), raise N (to a total N from 100 to 1000), all-in.",
        ],
        "refused: it states no move": [
            "",
            "What a lovely day.",
            "I will not fold.",
            "Never fold!",
            "Should I call?",
            "Calling would be a mistake.",
            "Fold is terrible here.",
            "Fold here is terrible.",
            "I'd fold here, but the price is good.",
            "I call. No, I won't call.",
            "He will call.",
            "I would call this a clear fold.",
            "My options are:\n1. Fold",
            "If he is tight:\nfold",
            "UTG: raise to 160",
            "You might expect that I fold.",
            "I have to call 40 to see the flop.",
            "Seat 0 raises to 60.",
            "Opponent: raise to 200",
            "Let me check the pot odds.",
            "<think>I think I call",
            "raise to 200-300",
            "raise to 200 or 300",
            "raise to -200",
        ],
        "refused: a check is not legal": ["check"],
        "refused: it costs 40 to stay in, not 200": ["call 200"],
        "refused: it gives no amount": ["raise", "I raise."],
        "refused: a total of": ["raise to 70", "raise 5", "raise to 5,000"],
        "refused: it gives different amounts": ["raise to 9bb (500)"],
        "refused": [
            "raise to 150.5",
            "raise to 1.000",
            "raise to 200,5",
            "raise to two hundred",
            "raise to 1 000",
            "raise N",
            "muck",
        ],
    }
    assert not (wrong := misread(replies, situation("raise 60"))), str(wrong)


def test_replies_with_nothing_to_call():
    """The flop's first turn, with 120 in the pot."""
    replies = {
        "check": [
            "check",
            "Check to the raiser.",
            "I check on the flop.",
            "call",
            "Check (no cost)",
            "Preflop I called. Now check.",
        ],
        "raise 60": [
            "bet 60",
            "bets 60",
            "raise 60",
            "I bet half the pot.",
            "Bet 1/2 pot",
            "bet 50% of the pot",
        ],
        "raise 80": ["I c-bet 2/3 pot (80 chips).", "Bet 4 BB", "I bet 80 into 120.", "I lead out for 80."],
        "raise 90": ["bet ¾ pot", "I bet three quarters of the pot.", "I'll bet around 90."],
        "refused": [
            "check-raise",
            "check/fold",
            "I bet 60 on the river.",
            "bet 3x",
            "bet 5",
            "bet",
            "bet 1½ pot",
        ],
    }
    assert misread(replies, situation("raise 60", "call")) == {}


@pytest.mark.parametrize(
    ("moves", "rules", "replies"),
    [
        (["all-in"], {}, {"call": ["all-in", "I call all-in.", "call 980"], "refused": ["raise to 2000"]}),
        (["all-in"], {"stack": [300, 1000]}, {"call": ["I go all in"]}),
        (
            [],
            {"variant": "limit"},
            {"raise 40": ["raise", "I raise to 40"], "refused": ["all-in", "raise 60"]},
        ),
        ([], {"variant": "kuhn"}, {"raise 1": ["bet", "Bet 1."], "check": ["check"]}),
        (
            ["call", *["check"] * 7],
            {"showdown": "choose"},
            {"refused": ["call"], "show": ["I show my cards."], "muck": ["Muck.", "fold"]},
        ),
    ],
)
def test_replies_where_the_choices_are_few(moves, rules, replies):
    assert misread(replies, situation(*moves, **rules)) == {}


def test_any_jumble_gives_a_legal_move_or_a_reason():
    words = "I|raise|bet|call|fold|all-in|to|by|pot|min|0|1/2|1/0|2.5|.|,|%|x|bb|k|180|(|)|{|}|:|\n|more|half"
    where, rng = situation("raise 60"), random.Random(0)
    replies = [
        rng.choice(["", " ", " "]).join(["raise", *rng.choices(words.split("|"), k=rng.randrange(7))])
        for _ in range(1000)
    ]
    for reply in [*replies, "raise " * 9000, "9" * 9000, "{" * 9000, "raise to 1 " * 2000, "i so " * 4000]:
        verb, _, rest = read(reply, where).partition(" ")
        assert verb in ("refused:", "fold", "call") or 100 <= int(rest) <= 1000
