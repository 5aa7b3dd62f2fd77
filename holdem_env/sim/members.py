"""Drawing the member of a population who takes a seat for an episode.

The draw travels in the seat's `table_id`, so it reaches the population through any wrapper.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from holdem_env.agents.base import innermost
from holdem_env.agents.populations import Population
from holdem_env.core.deck import RANDOM_PLAY, draw, new_stream
from holdem_env.core.table import MAX_SEATS
from holdem_env.sim.seating import Seating
from holdem_env.support.jit import kernel

_NOT_THE_DEAL = np.uint64(0x8CB92BA72F3D8DD7)
_IDS_PER_SEAT = 2**28  # More than any population has members, or any simulator has seats.


def populations_among(agents: Mapping[int, Any]) -> dict[int, Population]:
    """The populations, without their wrappers, under their numbers in `agents`."""
    unwrapped = {number: innermost(agent) for number, agent in agents.items()}
    return {number: agent for number, agent in unwrapped.items() if isinstance(agent, Population)}


def draw_members(
    tables: np.ndarray, rows: np.ndarray, seating: Seating, populations: Mapping[int, Population]
) -> None:
    """Changes the `table_ids` of the populations' seats. Call it once an episode's first hand is dealt."""
    agents = seating.agents[rows]
    sizes = np.zeros_like(agents)
    for number, population in populations.items():
        sizes[agents == number] = len(population)
    _draw(tables, rows, sizes, seating.table_ids)


@kernel
def _draw(tables: np.ndarray, rows: np.ndarray, sizes: np.ndarray, table_ids: np.ndarray) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        # The seat plays no part in the stream, so the rotations of a duplicate deal get the same members.
        stream = new_stream(table.seed ^ _NOT_THE_DEAL, table.table_number, table.hand_number, RANDOM_PLAY)
        for seat in range(table.num_players):
            if sizes[i, seat]:
                stream, member = draw(stream, sizes[i, seat])
                # Each seat has a block of ids to itself, since a member with memory may sit elsewhere too.
                block = (table_ids[rows[i], seat] * MAX_SEATS + seat + 1) * _IDS_PER_SEAT
                table_ids[rows[i], seat] = block + (member - block) % sizes[i, seat]
