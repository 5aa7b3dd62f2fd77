"""What a solution is a solution of."""

import dataclasses
from typing import Any

from holdem_env.core.hand import Hand
from holdem_env.core.rules import Rules
from holdem_env.ranges.subgame import Subgame
from holdem_env.solving.bet_sizes import StreetSizes
from holdem_env.solving.tree import PublicTree


@dataclasses.dataclass(frozen=True)
class SolverGame:
    """A game's rules, its subgame if it has one, and the bets of both players."""

    rules: Rules
    subgame: Subgame | None
    sizes: StreetSizes

    def tree(self) -> PublicTree:
        """The public tree. A subgame must have its board."""
        if not (subgame := self.subgame):
            return PublicTree(Hand(self.rules, button=1, seed=0), self.sizes)
        start = Hand.from_street(
            subgame.street, subgame.pot, subgame.stack, rules=self.rules, seed=0, board=subgame.board
        )
        return PublicTree(start, self.sizes, [hands.weights for hands in subgame.ranges])

    @property
    def head_start(self) -> float:
        """What a player's value is above its winnings: in a subgame, its half of the pot."""
        return self.subgame.pot / 2 if self.subgame else 0

    def to_dict(self) -> dict[str, Any]:
        """The game as plain values."""
        subgame = self.subgame.to_dict() if self.subgame else None
        return {"rules": dataclasses.asdict(self.rules), "subgame": subgame, "sizes": self.sizes.to_dict()}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "SolverGame":
        """Reads what `to_dict` gave."""
        subgame = Subgame.load(fields["subgame"]) if fields["subgame"] else None
        return cls(Rules(**fields["rules"]), subgame, StreetSizes(**fields["sizes"]))
