"""The public hands, and hands that PokerKit writes."""

import random
import re
import warnings
from decimal import Decimal

import pytest
from pokerkit import Automation, HandHistory, Mode, NoLimitTexasHoldem

from holdem_env.history import replay, replay_text

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(("folder", "count"), [("pluribus", 1489), ("live", 12)])
def test_results_match_the_files_with_or_without_them(shared, folder, count):
    results, halved = list(replay(shared / "hands" / folder)), set()
    assert [(result.status, result.warnings) for result in results] == [("ok", ())] * count
    for result in results:
        with open(result.path, encoding="utf-8") as file:
            [blind] = replay_text(re.sub(r"finishing_stacks = .*", "", file.read()))
        assert "finishing_stacks" not in blind.fields
        assert (blind.status, blind.finishing_stacks) == ("ok", result.finishing_stacks)
        recorded = result.fields.get("finishing_stacks", blind.finishing_stacks)
        if recorded != blind.finishing_stacks:
            assert "halves an odd chip" in result.message
            assert blind.finishing_stacks == pytest.approx(recorded, abs=0.5)
            halved.add("/".join(re.split(r"[/\\.]", result.path)[-3:-1]))
    assert halved == ({"32/23", "41b/204", "60/88", "102/0"} if folder == "pluribus" else set())


def test_online_hands_conserve_chips_and_agree_with_pokerkit(shared):
    [path] = (shared / "hands" / "online").iterdir()
    with open(path, "rb") as file:
        histories = list(HandHistory.load_all(file))
    assert len(histories) == 1000
    for result, history in zip(replay(path), histories, strict=True):
        *_, state = history
        assert (result.status, result.warnings) == ("ok", ())
        assert sum(result.finishing_stacks) == sum(history.starting_stacks)
        gap = max(abs(a - b) for a, b in zip(result.finishing_stacks, state.stacks, strict=True))
        # PokerKit splits whole dollars without cents, and cents without end.
        assert gap == 0 or (gap < 1 and any(len(pot.winners) > 1 for pot in result.hand.pots))


def test_the_faulty_hand_and_other_variants_are_refused_by_name(shared):
    [faulty] = replay(shared / "hands" / "faulty")
    assert faulty.status == "error"
    assert re.search("'p1 cc'.* p8 .* was due", faulty.message)
    [mended] = replay_text(faulty.to_phh().replace('"p1 cc"', '"p8 f", "p1 cc"', 1))
    assert (mended.status, mended.message) == ("ok", "")
    omaha, draw = replay(shared / "hands" / "other-variants")
    assert (omaha.status, draw.status) == ("error", "error")
    assert "pot-limit Omaha" in omaha.message
    assert "triple draw" in draw.message


def played_by_pokerkit(rng):
    players = rng.randint(2, 9)
    blinds = [Decimal("0.5"), 1, *[0] * (players - 2)]
    if players > 2:
        blinds[rng.randrange(2, players)] = rng.choice([0, 2, -1, Decimal("-0.5")])
        blinds = rng.choice([blinds, blinds, [1, *[0] * (players - 1)]])
    antes = rng.choice([[0] * players, [Decimal("0.1")] * players, [0, 1, *[0] * (players - 2)]])
    game = NoLimitTexasHoldem(
        tuple(Automation), len(set(antes)) == 1 and rng.random() < 0.5, antes, blinds, 1, mode=Mode.CASH_GAME
    )
    short = [Decimal(rng.randint(1 if not blind else 300, 900)) / 100 for blind in blinds]
    state = game([rng.choice([stack, 100]) for stack in short] if players > 2 else [short[0], 100], players)
    while state.status:
        if state.can_complete_bet_or_raise_to() and rng.random() < 0.25:
            sizes = (
                state.min_completion_betting_or_raising_to_amount,
                state.max_completion_betting_or_raising_to_amount,
            )
            state.complete_bet_or_raise_to(rng.choice(sizes))
        elif state.checking_or_calling_amount and rng.random() < 0.4:
            state.fold()
        else:
            state.check_or_call()
    return HandHistory.from_game_state(game, state).dumps(), state.stacks


def test_hands_that_pokerkit_writes_replay_to_its_stacks():
    rng, state = random.Random(0), random.getstate()
    random.seed(0)  # PokerKit shuffles with the global stream.
    with warnings.catch_warnings(action="ignore"):
        hands = [played_by_pokerkit(rng) for _ in range(300)]
    random.setstate(state)
    for text, stacks in hands:
        [result] = replay_text(text)
        assert result.status == "ok", (result.message, text)
        gap = max(abs(a - b) for a, b in zip(result.finishing_stacks, stacks, strict=True))
        assert gap == 0 or (gap < 1 and any(len(pot.winners) > 1 for pot in result.hand.pots)), text
