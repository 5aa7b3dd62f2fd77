"""A network of two towers: one reads the spot, the other the cards, and a logit is their dot product.

All holdings at a spot share the first tower, and all spots on a board the second. A whole range therefore
costs little more than a few views, which is what lets `learning/towers` train on ranges.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from holdem_env.agents.base import BoundPolicy
from holdem_env.agents.dominated import must_not_fold
from holdem_env.agents.network import ARCHITECTURES, Network
from holdem_env.agents.policy_files import TOWERS
from holdem_env.agents.split_network import Split
from holdem_env.agents.tiled_network import as_rows
from holdem_env.agents.tower_kernels import rule_out_folds, run_both, write_products
from holdem_env.core.table import STREETS
from holdem_env.encoding.encoders import CARDS_ON_TABLE
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.strength import SIZE, SLICES
from holdem_env.encoding.tower_inputs import CARD_INPUTS, SPOT_INPUTS
from holdem_env.encoding.views import Views
from holdem_env.support.errors import InputError, quote, whole_number
from holdem_env.support.jit import bind
from holdem_env.support.lanes import LANES
from holdem_env.support.layers import SCRATCH, WIDEST, new_records, pack
from holdem_env.support.tiled_layers import Layers, TiledLayers


class Towers(Network):
    """A `Network` with a pair of ReLU towers for each street. It observes "strength".

    The card tower turns a holding and the board into some features. The spot tower turns the betting and
    the board into a weight for each feature and action. Whatever the logits say, it never makes a fold
    that `drop_dominated` would change.

    Args:
        layers: Street by street, the layers of the spot tower and then those of the card tower.
        spot_layers: How many layers a spot tower has.
        **keywords: `actions`, `variant`, `trained_for` and `name`, as `Network` takes them.

    Raises:
        InputError: The layers do not fit each other or the actions, or a weight is not finite.
    """

    _kind = TOWERS
    _shape_keywords = ("spot_layers",)

    def __init__(self, layers: Layers, spot_layers: int, **keywords: Any) -> None:
        self.spot_layers = whole_number("spot_layers", spot_layers, 1)
        keywords.setdefault("observation", "strength")
        super().__init__(layers, activation="relu", **keywords)
        self.spot_towers, self.card_towers = (pack(towers) for towers in self.by_street())

    def by_street(self) -> tuple[list[Layers], list[Layers]]:
        """Sorts the layers.

        Returns:
            The spot tower of each street, and the card tower of each.
        """
        count = len(self.layers) // len(STREETS)
        streets = [self.layers[street * count :][:count] for street in range(len(STREETS))]
        return [its[: self.spot_layers] for its in streets], [its[self.spot_layers :] for its in streets]

    def _check_layers(self) -> None:
        if self.encoder.name != "strength":
            raise InputError(f"Towers observe 'strength', not {quote(self.encoder.name)}.")
        spot, cards = ([bias.size for _, bias in towers[0]] for towers in self.by_street())
        widths = tower_widths(spot[:-1], cards[:-1], cards[-1] if cards else 0, self.actions.count)
        due = [((b, a), (b,)) for tower in widths for a, b in itertools.pairwise(tower)] * len(STREETS)
        shapes = [(weight.shape, bias.shape) for weight, bias in self.layers]
        if (
            not cards
            or shapes != due
            or any(width % LANES or not 0 < width <= WIDEST for width in spot + cards)
        ):
            raise InputError(
                f"Layers of the shapes {quote([shape for shape, _ in shapes])} are not two towers for each "
                f"street and {self.actions.count} actions, as wide as multiples of {LANES} up to {WIDEST}."
            )

    @functools.cached_property
    def _tiles(self) -> "_TiledTowers":
        return _TiledTowers(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tiles"}

    def _run(self, batch: np.ndarray) -> np.ndarray:
        return self._tiles.run(batch) if len(batch) else np.empty((0, self.actions.count), np.float32)

    def _logits_at(self, seen: TrustedSeen) -> np.ndarray | None:
        if (logits := super()._logits_at(seen)) is not None:
            rule_out_folds(*seen, CARDS_ON_TABLE, logits)
        return logits

    def _weigh(self, views: Views, logits: np.ndarray, legal: np.ndarray) -> np.ndarray:
        legal[:, 0] &= ~must_not_fold(views)
        return super()._weigh(views, logits, legal)

    def _bind(self, seen: TrustedSeen, hole: np.ndarray) -> BoundPolicy | None:
        if self._has_own_logits():
            return None
        rows, logits = (
            np.empty((1, self.encoder.space.high.size), np.float32),
            np.empty((1, self.actions.count), np.float32),
        )
        run = bind(
            run_both, rows, *self.spot_towers, *self.card_towers, logits, _room(), new_records(1, SCRATCH)
        )
        drop_fold = bind(rule_out_folds, *seen, hole, logits)

        def forward(observation: np.ndarray) -> np.ndarray:
            rows[0] = observation
            run()
            drop_fold()
            return logits

        return self._bind_logits(seen, hole, forward)

    def _split(self) -> Split | None:
        return None if self._has_own_logits() else self._tiles

    def _torch_layers(self) -> Any:
        from holdem_env.agents.torch_towers import TowerModule

        return TowerModule(*self.by_street())


ARCHITECTURES[TOWERS] = Towers


class _TiledTowers:
    """The towers, arranged for batches. They are also their own `Split`."""

    def __init__(self, towers: Towers) -> None:
        self._encoder, self._actions = towers.encoder, towers.actions.count
        spot_towers, card_towers = towers.by_street()
        self._spots, self._cards = _ByStreet(spot_towers, SPOT_INPUTS), _ByStreet(card_towers, CARD_INPUTS)

    def run(self, observations: np.ndarray) -> np.ndarray:
        observations = as_rows(observations)
        logits = np.empty((len(observations), self._actions), np.float32)
        for street, rows in _streets(observations):
            weights, features = (
                towers.run_street(street, observations, rows) for towers in (self._spots, self._cards)
            )
            logits[rows] = self.logits(weights, np.arange(len(rows)), features, np.arange(len(rows)))
        return logits

    def spot_sums(self, views: Views) -> np.ndarray:
        return self._spots.run(self._encoder.encode(views))

    def card_sums(self, views: Views) -> np.ndarray:
        return self._cards.run(self._encoder.encode(views))

    def logits(
        self, spot_sums: np.ndarray, spots: np.ndarray, card_sums: np.ndarray, cards: np.ndarray
    ) -> np.ndarray:
        logits = np.empty((self._actions, len(spots)), np.float32)
        write_products(spot_sums, spots, card_sums, cards, logits)
        return logits.T


class _ByStreet:
    """A tower for each street, which reads its `inputs` from whole observations."""

    def __init__(self, towers: list[Layers], inputs: np.ndarray) -> None:
        self._towers, self._width = [], len(towers[0][-1][1])
        for (weight, bias), *later in towers:
            spread = np.zeros((len(bias), SIZE), np.float32)
            spread[:, inputs] = weight
            self._towers.append(TiledLayers([(spread, bias), *later], inputs))

    def run(self, observations: np.ndarray) -> np.ndarray:
        outputs = np.empty((len(observations), self._width), np.float32)
        for street, rows in _streets(observations):
            outputs[rows] = self.run_street(street, observations, rows)
        return outputs

    def run_street(self, street: int, observations: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self._towers[street].run(observations, rows)


def _streets(observations: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Each street that some observations are on, and their rows."""
    streets = observations[:, SLICES["street"]].argmax(axis=1)
    return [(street, np.flatnonzero(streets == street)) for street in set(streets.tolist())]


def tower_widths(
    spot_hidden: Sequence[int], card_hidden: Sequence[int], features: int, actions: int
) -> tuple[list[int], list[int]]:
    """The widths of a spot tower and of a card tower, from the input to the output."""
    return [len(SPOT_INPUTS), *spot_hidden, actions * features], [len(CARD_INPUTS), *card_hidden, features]


def _room() -> np.ndarray:
    return np.empty((3, WIDEST), np.float32)
