"""A recorded hand as `Hand` objects, one for each action."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from holdem_env.core.cards import format_cards
from holdem_env.core.hand import Hand
from holdem_env.core.moves import RAISE
from holdem_env.core.rules import MAX_CHIPS, Rules
from holdem_env.core.table import BETTING, KEPT_MOVES, SHOW_ALL, copy_tables, save_ring
from holdem_env.core.variants import VARIANTS
from holdem_env.history import playback_state as state
from holdem_env.history.formats.phh.fields import Fields, caps_on_raises, pack_numbers, plain_actions
from holdem_env.history.formats.phh.forced_bets import RecordedRules
from holdem_env.history.formats.phh.variants import BET_FIELDS, variant_named
from holdem_env.history.playback import play_back
from holdem_env.history.playback_state import new_scratch


class Step(NamedTuple):
    """One action of a recorded hand, and the state after it.

    Attributes:
        action: The action in PHH, without its commentary. It is "" for the start of the hand, and for
            commentary on its own.
        seat: Who moved or showed (0 is p1), or None for the dealer.
        comment: The action's commentary.
        board: The cards dealt so far. `hand.board` runs ahead, since a `Hand` deals as a round ends.
        hand: The state after the action.
    """

    action: str
    seat: int | None
    comment: str
    board: str
    hand: Hand


def _nearest_rules(fields: Fields, numbers: np.ndarray, tables: np.ndarray, scale: int) -> Rules:
    players, table = int(numbers[state.PLAYERS]), tables[0]
    amounts = np.round(numbers[state.ANTES : state.ANTES + 2 * players] * scale).astype(np.int64).tolist()
    antes, blinds = amounts[:players], amounts[players:]
    variant, big_blind = variant_named(fields["variant"]), min(int(table.big_blind), MAX_CHIPS)
    shape, stakes = VARIANTS[variant], {"ante": big_blind}
    if shape.has_blinds:
        stakes = {
            "small_blind": blinds[0] if 0 < blinds[0] <= big_blind else big_blind,
            "big_blind": big_blind,
            "ante": 0 if table.first_street else min(*antes, MAX_CHIPS),
            "big_blind_ante": min(antes[1] - min(antes), MAX_CHIPS),
            "straddle": blinds[2] if players > 2 and 2 * big_blind <= blinds[2] <= MAX_CHIPS else 0,
        }
    rules = RecordedRules(
        num_players=players,
        stack=np.minimum(table.starting_stack[:players], MAX_CHIPS).tolist(),
        min_raise="big_blind" if table.min_raise else "previous",
        max_raises=caps_on_raises(fields, len(shape.streets)),
        showdown=fields["_showdown"] if fields.get("_showdown") in ("muck_losers", "choose") else "show",
        variant=variant,  # type: ignore[arg-type]
        **stakes,
    )
    sizes = int(table.big_blind), round(numbers[state.BIG_BET] * scale)
    rules.forced_bets.update(
        ante_trimming_status=fields.get("ante_trimming_status", False),
        antes=antes,
        blinds_or_straddles=blinds,
        **dict(zip(BET_FIELDS[variant], sizes, strict=False)),
        **{name: fields[name] for name in ("_first_street", "_game_ante") if name in fields},
    )
    if 0 < numbers[state.TRIMMED_ANTE] < np.inf:
        rules.forced_bets["_trimmed_ante"] = round(min(numbers[state.TRIMMED_ANTE] * scale, max(antes)))
    return rules


def take_steps(fields: Fields, payoffs: list[int] | None = None) -> Iterator[Step]:
    """The start of a hand whose fields have been checked, then each action up to any that fails.

    `payoffs`, in chips, replace those of the first board in a hand that was run more than once.
    """
    tables, playbacks, numbers = new_scratch()
    pack_numbers(fields, numbers)
    text, playback = plain_actions(fields["actions"]), playbacks[0]
    play_back(tables, playbacks, numbers, text, -1)
    ending, count, dealt = copy_tables(tables), int(playback.done), int(playback.board_count)
    settled = playback.outcome == state.SETTLED
    if payoffs:
        ending["stack"][0, : len(payoffs)] = ending["starting_stack"][0, : len(payoffs)] + payoffs
    rules = _nearest_rules(fields, numbers, tables, int(playback.scale))
    hole, board = ending["hole"], ending["board"][0]
    # A `Hand` holds a whole board. Cards that never came are stand-ins, to be seen only by playing on.
    board_sizes = rules.shape.board_sizes
    unseen = [card for card in rules.shape.deck if not playback.cards_seen >> card & 1]
    stand_ins = np.random.default_rng(list(text[:64])).choice(unseen, board_sizes[-1], replace=False)
    actions = ["", *text.decode().split("\n")]

    earlier_moves = b""
    for done in range(count + 1):
        play_back(tables, playbacks, numbers, text, done)
        if (
            actions[done].endswith(" cc")
            and playback.board_count < board_sizes[tables["first_street"].item()]
        ):
            continue  # These checks only lead up to a hand that starts in the middle.
        earlier_moves = save_ring(tables[0], earlier_moves)
        record = copy_tables(ending if settled and done == count else tables)
        record["hole"], record["board"] = hole, board
        if record["phase"].item() == BETTING:
            record["showdown"] = SHOW_ALL
            face_down = max(dealt, board_sizes[record["street"].item()])
            record["board"][0, face_down : len(stand_ins)] = stand_ins[face_down:]
        comment = fields["actions"][done - 1].partition("#")[2].removeprefix(" ") if done else ""
        yield Step(
            actions[done],
            int(playback.seat) if actions[done].startswith("p") else None,
            comment,
            format_cards(board[: playback.board_count].tolist()),
            Hand.from_record(rules, record, earlier_moves),
        )


def take_decisions(fields: Fields) -> tuple[np.ndarray, list[int]]:
    """The table before each fold, check, call or raise of a hand that replays, and those moves."""
    tables, playbacks, numbers = new_scratch()
    pack_numbers(fields, numbers)
    text, count, ring = plain_actions(fields["actions"]), tables["move_count"], tables["moves"][0]
    phase, kinds, amounts = tables["phase"], ring["kind"], ring["amount"]
    states, moves = bytearray(), list[int]()
    play_back(tables, playbacks, numbers, text, 0)
    for done in range(1, len(fields["actions"]) + 1):
        before = tables.tobytes() if phase.item() == BETTING else b""
        play_back(tables, playbacks, numbers, text, done)
        if before and count.item() > len(moves):
            slot = len(moves) % KEPT_MOVES
            states += before
            moves.append(int(amounts[slot] if kinds[slot] == RAISE else kinds[slot]))
    records = np.frombuffer(states, tables.dtype)
    records["hole"] = tables["hole"]  # A player knew from the start what the file tells at the showdown.
    return records, moves
