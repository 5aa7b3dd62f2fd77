"""The two parts of a "strength" observation: what every holding at a spot shares, and the cards."""

import numpy as np

from holdem_env.encoding.strength import SIZE, SLICES

_ALL = np.arange(SIZE)
_OF_THE_BOARD = np.concatenate(
    [
        _ALL[SLICES["board"]],
        _ALL[SLICES["hand"]][-3:],  # its pairs, its longest suit and its longest run
        _ALL[SLICES["texture"]].reshape(3, -1)[:, :-1].ravel(),  # The last of each street is about the hole.
    ]
)
SITUATION = SLICES["hole"].start  # This many numbers come first, and no card changes them.
SPOT_INPUTS = np.concatenate([_ALL[:SITUATION], _OF_THE_BOARD])
CARD_INPUTS = _ALL[SITUATION : SLICES["shown"].start]
