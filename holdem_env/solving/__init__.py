"""Solves heads-up games, and measures given strategies in them exactly.

`solve` and `load` are all that most users need. The parts beneath them also serve exploiters and search:

- `PublicTree(hand, menu, ranges)` holds every line from a `Hand` on, on every board. `menu(hand)` gives the
  moves of whoever is due, so the players may have different ones. `StreetSizes` is the usual menu.
  Player 0 is left of the button, and player 1 has it.
- A `Profile` is a strategy for each player of a tree. `Profile.of(tree, strategy)` fills one in float64 by
  calling `strategy(node)` for an array (moves, holdings) at each decision that its player can reach. Its
  `values()` are the chips that each wins as they play and with a best response, and `best_response(player)`
  is the profile in which that player plays one. `measure` gives the same values while holding only one
  board of each street. Unless a given strategy is blind to suits, its tree needs `symmetric=False`.
- A `Node` is a line on a board. From `profile.root`, `play`, `children` and `deal` walk the tree. Each node
  has its `history`, `board`, `moves`, `hand()`, `chance`, `ranges`, `strategy`, `values` and `move_values`.
- `Solver(tree).run(until)` improves a profile by CFR, and `agents.solved.SolutionAgent.of` plays any profile.

>>> import numpy as np
>>> from holdem_env import Hand, Rules
>>> tree = PublicTree(Hand(Rules(variant="kuhn")), StreetSizes())
>>> even = Profile.of(tree, lambda node: np.full((len(node.moves), 3), 1 / len(node.moves)))
>>> [round(chips, 4) for chips in even.values().best_responses]
[0.5, 0.4167]
>>> even.best_response(1).root.play("raise 1").strategy_of("Jc")
{'fold': 1.0, 'call': 0.0}
"""

from holdem_env.solving.bet_sizes import StreetSizes as StreetSizes
from holdem_env.solving.cfr import Solver as Solver
from holdem_env.solving.files import load
from holdem_env.solving.profile import Node
from holdem_env.solving.profile import Profile as Profile
from holdem_env.solving.profile import Values as Values
from holdem_env.solving.profile import measure as measure
from holdem_env.solving.random_boards import RandomBoardsSolution
from holdem_env.solving.runs import solve
from holdem_env.solving.solution import Solution
from holdem_env.solving.tree import PublicTree as PublicTree
from holdem_env.support.interrupts import Interrupted

# The other names are for the package's own use, and may change.
__all__ = ["Interrupted", "Node", "RandomBoardsSolution", "Solution", "load", "solve"]
