"""What an evaluation found."""

import dataclasses
from typing import Any


@dataclasses.dataclass(frozen=True)
class AgentResult:
    """Rates are big blinds per 100 hands and per seat. Each `ci95` is the half-width of a 95% interval."""

    name: str
    bb_per_100: float
    ci95: float
    raw_bb_per_100: float  # the chips really won
    raw_ci95: float
    estimator: str
    seats: int
    decisions: int
    illegal_moves: int
    win_share: float | None = None  # of whole matches, by all its seats together
    win_share_ci95: float | None = None


@dataclasses.dataclass(frozen=True)
class Evaluation:
    hands: int
    agents: list[AgentResult]
    estimator: str
    duplicate: bool
    groups: int  # independent groups of deals or matches, from which the intervals come
    seed: int
    settings: dict[str, Any]
    matches: int | None = None
    matches_cut_off: int | None = None
    interrupted: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `holdem eval --json` prints it."""
        return dataclasses.asdict(self)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `result` has the hands so far, or is None if they give no interval."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result
