"""Which holdings an encoding cannot tell apart on a board."""

import numpy as np

from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import card_bit, rank_of, suit_of
from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.made_hands import longest_suit, own_flush
from holdem_env.support.jit import kernel

NO_GROUP = -1


def is_blind_to_suits(encoder: AnyEncoder | None) -> bool:
    """Whether renaming the suits of all cards never changes an observation."""
    return encoder is not None and encoder.name == "strength"


def group_alike(
    encoder: AnyEncoder | None, board: list[int], holdings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Groups the holdings that get the same observation in every betting spot on a board.

    Returns each holding's group, or `NO_GROUP` if the board has one of its cards, and a holding of each
    group. Only "strength" puts several holdings in one.
    """
    face_up = np.zeros(52, bool)
    face_up[board] = True
    live = np.flatnonzero(~(face_up[holdings[:, 0]] | face_up[holdings[:, -1]]))
    keys = np.arange(len(holdings))
    if is_blind_to_suits(encoder) and holdings.shape[1] == 2:
        _strength_keys(holdings, mask_of(board), keys)
    groups = np.full(len(holdings), NO_GROUP)
    _, firsts, groups[live] = np.unique(keys[live], return_index=True, return_inverse=True)
    return groups, live[firsts]


@kernel
def _strength_keys(holdings: np.ndarray, board: int, keys: np.ndarray) -> None:
    """Packs each holding's ranks with all that "strength" reads from its suits."""
    length, suit = longest_suit(board)
    flush_suit = suit if length >= 3 else -1
    for i in range(len(holdings)):
        high, low = holdings[i, 0], holdings[i, 1]
        suited, higher = own_flush(card_bit(high) | card_bit(low), board) if board else (0, 0)
        key = rank_of(high) << 4 | rank_of(low)
        key = key << 2 | int(suit_of(high) == flush_suit) << 1 | int(suit_of(low) == flush_suit)
        key = key << 1 | int(suit_of(high) == suit_of(low))
        keys[i] = key << 8 | suited << 4 | (higher if suited >= 3 else 0)
