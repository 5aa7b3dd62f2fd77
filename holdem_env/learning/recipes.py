"""Recipes: everything that decides a run, read from TOML and checked before it starts."""

import dataclasses
import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from holdem_env import agents
from holdem_env.agents.shipped import FIRST, NEWEST, with_version
from holdem_env.core.rules import SETTINGS, Rules
from holdem_env.learning.mix import checked_mix, merge_games
from holdem_env.learning.settings import (
    DeepCFRSettings,
    NFSPSettings,
    SB3Settings,
    SelfPlaySettings,
    TowerSettings,
    checked_settings,
)
from holdem_env.learning.towers.games import check_games
from holdem_env.sim.game import KEYWORDS, Game
from holdem_env.support.errors import InputError, quote, unknown, whole_number
from holdem_env.support.files import check_version, read_text
from holdem_env.support.settings import declared, setting
from holdem_env.support.toml import format_toml, parse_toml

FORMAT_VERSION = 1
_LADDER = ("kuhn", "leduc", "push-fold-v2", "river", "flop")
BUILT_IN = (
    "quick",
    "heads-up",
    "heads-up-finish",
    "six-max",
    "six-max-finish",
    "heads-up-v2",
    "heads-up-v2-finish",
    "six-max-v2",
    "six-max-v2-finish",
    "push-fold",
    *_LADDER,
)
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the recipes inside the package. In a checkout they lie beside it.
_FOLDER = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parent / "training"
_LEARNERS = {
    "selfplay": SelfPlaySettings,
    "sb3": SB3Settings,
    "deep_cfr": DeepCFRSettings,
    "nfsp": NFSPSettings,
    "towers": TowerSettings,
}
_FIXED = ("hidden", "features", "buffer")  # How the settings end that give a checkpoint its shape.
_MAX_BYTES = 1 << 20


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A run's settings. Make one with `load_recipe`, which checks them."""

    algorithm: Literal["selfplay", "sb3", "deep-cfr", "nfsp", "towers"] = setting("selfplay", "The learner.")
    minutes: Annotated[float, Meta(ge=0, le=10**7)] = setting(
        1.0, "The training time, without compiling and evaluating; 0 is no limit."
    )
    decisions: Annotated[int, Meta(ge=0, le=2**62)] = setting(
        0, "The decisions to train on; 0 is no limit. Giving only this, or only `minutes`, clears the other."
    )
    seed: Annotated[int, Meta(ge=-1, le=2**63 - 1)] = setting(
        -1, "-1 draws one, which the run folder records."
    )
    start_from: str = setting(
        "", "A trained agent, whose layers, encoding, menu and variant the run takes over."
    )
    threads: Annotated[int, Meta(ge=1, le=1024)] = setting(1, "PyTorch's threads on each rank.")
    checkpoint_seconds: Annotated[float, Meta(ge=0)] = setting(60.0, "The time between checkpoints.")
    evaluations: Annotated[int, Meta(ge=0, le=10**4)] = setting(
        10, "Evaluations, spread evenly over the run."
    )
    eval_opponents: tuple[Any, ...] = setting(
        ("tight-aggressive", "always-call"), "The agents that each evaluation plays.", checked=False
    )
    eval_hands: Annotated[int, Meta(ge=1000, le=10**9)] = setting(10_000, "The hands against each opponent.")
    game: dict[str, Any] = setting(dict, "Any environment's keywords, with discrete actions.", checked=False)
    selfplay: SelfPlaySettings = setting(SelfPlaySettings, "The self-play learner's settings.", checked=False)
    sb3: SB3Settings = setting(SB3Settings, "The Stable-Baselines3 learner's settings.", checked=False)
    exploitability: Literal["auto", "always", "never"] = setting(
        "auto", "Whether each evaluation measures it exactly. `auto` does where that takes seconds."
    )
    eval_boards: Annotated[int, Meta(ge=5, le=10**4)] = setting(
        30, "The boards that it is measured on, in a subgame with a random board."
    )
    timer: Literal["wall", "cpu"] = setting(
        "wall", "What `minutes` counts. `cpu` sums the process's threads, and suits a shared machine."
    )
    deep_cfr: DeepCFRSettings = setting(DeepCFRSettings, "Deep CFR's settings.", checked=False)
    nfsp: NFSPSettings = setting(NFSPSettings, "NFSP's settings.", checked=False)
    towers: TowerSettings = setting(TowerSettings, "The settings of the learner of towers.", checked=False)

    @property
    def _section(self) -> str:
        return self.algorithm.replace("-", "_")

    @property
    def learner_settings(self) -> Any:
        """The section of the learner that `algorithm` names."""
        return getattr(self, self._section)

    def changed(self, **changes: Any) -> "Recipe":
        """The recipe with other values.

        Args:
            **changes: Any keys of a recipe. A section is given as a dict of the keys that change.

        Returns:
            A new recipe, checked.

        Raises:
            InputError: A key is unknown, a value is out of bounds, or the run would have no end.
        """
        _refuse_misplaced(changes, str(changes.get("algorithm", self.algorithm)).replace("-", "_"))
        if "decisions" in changes or "minutes" in changes:
            changes = {"minutes": 0, "decisions": 0} | changes
        changes = _with_versions(changes, NEWEST)
        values = vars(self) | changes
        for section in ("game", *_LEARNERS):
            if not isinstance(changes.get(section, {}), Mapping):
                raise InputError(f"[{section}] must be a table of settings, not {quote(changes[section])}.")
        for section, kind in _LEARNERS.items():
            values[section] = checked_settings(
                kind, vars(getattr(self, section)) | changes.get(section, {}), section
            )
        values["game"] = merge_games(self.game, changes.get("game", {}))
        recipe = checked_settings(Recipe, values)
        recipe._check()
        return recipe

    def _check(self) -> None:
        if not self.minutes and not self.decisions:
            raise InputError("A run needs an end: set minutes or decisions to more than 0.")
        game = Game(**self.game)
        if self.algorithm == "selfplay" and self.selfplay.off_menu and game.rules.shape.is_limit:
            raise InputError(
                f"selfplay.off_menu={self.selfplay.off_menu:g} has no meaning in {game.rules.variant}, where "
                "every bet has a fixed size. Set it to 0."
            )
        if self.algorithm == "selfplay" and self.selfplay.method == "ranges":
            for name in ("mix", "off_menu"):
                if getattr(self.selfplay, name):
                    raise InputError(
                        f'selfplay.{name} has no meaning with the method "ranges", which plays one game '
                        'on its menu. Leave it out, or set selfplay.method to "hands".'
                    )
        if not game.actions.is_discrete:
            raise InputError(
                "holdem train needs discrete actions, not 'continuous'. Use 'menu', or a script of your own."
            )
        if not isinstance(self.eval_opponents, list | tuple):
            raise InputError(f"eval_opponents must be a list of agents, not {quote(self.eval_opponents)}.")
        checked_mix(self.game, self.selfplay.mix)
        if self.algorithm in ("deep-cfr", "nfsp"):
            self._check_averaging(game)
        if self.algorithm == "towers":
            check_games(checked_mix(self.game, self.towers.mix, "towers"), self.towers.rivers)
            if self.towers.rivers and not self.start_from:
                raise InputError(
                    f"With towers.rivers = {self.towers.rivers} only the river learns, so the run needs an "
                    "agent for the other streets. Give --start-from, or set towers.rivers to 0."
                )

    def _check_averaging(self, game: Game) -> None:
        if game.episode == "match":
            raise InputError(
                f"{self.algorithm} solves single hands, and in episode='match' a hand's worth depends on the "
                "later ones. Train on single hands with stack_range, or use --algorithm selfplay."
            )
        if self.start_from:
            raise InputError(
                f"{self.algorithm} learns from its buffers, which start_from={quote(self.start_from)} does "
                "not bring. Carry a run on with --resume, or use --algorithm selfplay."
            )
        if self.algorithm == "deep-cfr" and game.actions.kind == "exact" and not game.rules.shape.is_limit:
            raise InputError(
                f"deep-cfr tries every action at every turn, and actions='exact' has {game.actions.count:,}. "
                "Use 'menu', with the bet_sizes that you need."
            )

    def with_seed(self) -> "Recipe":
        """Settles the seed.

        Returns:
            The recipe with a seed drawn, unless it has one.
        """
        return self if self.seed >= 0 else self.changed(seed=secrets.randbits(31))

    def fitted_to_start(self) -> tuple["Recipe", agents.Network | None]:
        """Takes over the layers, encoding, menu and variant of `start_from`.

        Returns:
            The recipe with those, and that agent. Without `start_from`, this recipe and None.

        Raises:
            InputError: The agent is no network of ReLU layers, or the recipe sets another of those three.
        """
        if not self.start_from:
            return self, None
        start = agents.load(self.start_from)
        if not isinstance(start, agents.Network) or start.activation != "relu":
            raise InputError(
                f"start_from needs a network of ReLU layers, and {quote(self.start_from)} is none. "
                "Give heads-up-v2, six-max-v2, a run folder or one of its checkpoints."
            )
        start.check_rules(Rules(variant=self.game.get("variant", start.variant)))
        game: dict[str, Any] = {"observation": start.encoder.name, "actions": start.actions.kind}
        game["variant"] = start.variant
        game |= {"bet_sizes": list(start.actions.bet_sizes)} if start.actions.kind == "menu" else {}
        fitted = Game(**merge_games(game, self.game))
        if fitted.encoder.name != start.encoder.name or fitted.actions != start.actions:
            raise InputError(
                f"{quote(self.start_from)} observes {start.encoder.name!r} and plays {start.actions}, "
                f"but this run has {fitted.encoder.name!r} and {fitted.actions}. "
                "Set the run's observation and actions to match."
            )
        return self.changed(game=game, **{self.algorithm: self._layers_of(start)}), start

    def _layers_of(self, start: agents.Network) -> dict[str, Any]:
        """The learner's settings that give its policy the shape of `start`."""
        has_towers = isinstance(start, agents.Towers)
        if self.algorithm == ("sb3" if has_towers else "towers"):
            raise InputError(
                f"{self.algorithm} cannot go on from {quote(self.start_from)}, whose network has "
                + (
                    "towers. Use --algorithm towers or selfplay."
                    if has_towers
                    else "no towers. Use --algorithm selfplay."
                )
            )
        if not isinstance(start, agents.Towers):
            return {"hidden": [len(bias) for _, bias in start.layers[:-1]]}
        spot, cards = start.spot_towers.widths.tolist(), start.card_towers.widths.tolist()
        shape = {"spot_hidden": spot[1:-1], "card_hidden": cards[1:-1], "features": cards[-1]}
        return shape if self.algorithm == "towers" else {}

    def resuming(self, stored: "Recipe") -> "Recipe":
        """Fits the recipe to a run that has already begun.

        Args:
            stored: The recipe in that run's folder.

        Returns:
            The recipe with what the run settled when it began, such as its seed.

        Raises:
            InputError: The run's checkpoints would not fit this recipe.
        """
        recipe = self if self.seed >= 0 else self.changed(seed=stored.seed)
        if stored.start_from:
            taken_over: dict[str, Any] = {
                k: stored.game[k]
                for k in ("observation", "actions", "bet_sizes", "variant")
                if k in stored.game
            }
            layers = {stored.algorithm: stored._shape_settings()}
            recipe = recipe.changed(game=merge_games(taken_over, recipe.game), **layers)
        before, now = stored._identity(), recipe._identity()
        for key in before | now:
            if before.get(key) != now.get(key):
                raise InputError(
                    f"This run was started with {key} = {quote(before.get(key))}, and cannot resume with "
                    f"{quote(now.get(key))}. Leave that setting out, or start a new run with --start-from."
                )
        return recipe

    def table(self) -> dict[str, Any]:
        """The settings under which the agent is evaluated.

        Returns:
            The keywords of its game, played as single hands. Those of a tournament have its first blinds.
        """
        settings = merge_games(Game(**self.game).settings(), {"episode": "hand"})
        return {key: value for key, value in settings.items() if key not in ("episode", "on_illegal")}

    def _shape_settings(self) -> dict[str, Any]:
        """Those of the learner's settings that `start_from` decides."""
        names = ("spot_hidden", "card_hidden", "features") if self.algorithm == "towers" else ("hidden",)
        return {name: getattr(self.learner_settings, name) for name in names}

    def _identity(self) -> dict[str, Any]:
        layers = {key: value for key, value in vars(self.learner_settings).items() if key.endswith(_FIXED)}
        games = [Game(**game) for _, game, _ in checked_mix(self.game, self.selfplay.mix)]
        seats = {"the largest table": max(game.num_players for game in games)}
        run: dict[str, Any] = {"algorithm": self.algorithm, "seed": self.seed, "timer": self.timer}
        run |= {"selfplay.method": self.selfplay.method} if self.algorithm == "selfplay" else {}
        return run | games[-1].settings() | layers | seats

    def to_toml(self) -> str:
        """Writes the recipe out, defaults included, so that a later release repeats the run.

        Returns:
            The text of a TOML file.
        """
        values = {"format_version": FORMAT_VERSION} | {
            k: v for k, v in vars(self).items() if k not in _LEARNERS
        }
        values |= {"game": Game(**self.game).settings(), self._section: vars(self.learner_settings)}
        return format_toml(_plain(values))


def _refuse_misplaced(changes: Mapping[str, Any], learner: str) -> None:
    """Refuses a section's key that stands outside it. Of several such sections, it names `learner`."""
    sections = {name: declared(kind) for name, kind in _LEARNERS.items()} | {"game": SETTINGS + KEYWORDS}
    for key in changes:
        if homes := [section for section, keys in sections.items() if key in keys]:
            home = learner if learner in homes else homes[0]
            raise InputError(f"The key {quote(key)} belongs under [{home}]. With --set it is {home}.{key}.")


def _with_versions(settings: Mapping[str, Any], versions: dict[str, str]) -> dict[str, Any]:
    """`settings` with a version for each trained agent that it names. Opponents get those of `versions`."""
    named = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            value = _with_versions(value, versions)
        elif key == "start_from":  # It decides the run's layers and encoding, which must not change.
            value = with_version(value, FIRST)
        elif key == "opponent":
            value = with_version(value, versions)
        elif key == "eval_opponents" and isinstance(value, list | tuple):
            value = [with_version(opponent, versions) for opponent in value]
        elif key == "mix" and isinstance(value, list | tuple):
            value = [_with_versions(one, versions) if isinstance(one, Mapping) else one for one in value]
        named[key] = value
    return named


def _plain(value: Any) -> Any:
    """A value as TOML can hold it. An agent or encoder that was given as an object leaves its name."""
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items() if entry is not None}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, str | int | float):
        return value
    return os.fspath(value) if isinstance(value, os.PathLike) else str(getattr(value, "name", value))


def parse_recipe(text: str) -> Recipe:
    values = parse_toml(text)
    if not values:
        raise InputError("It holds no settings. Copy one of the recipes in training/ to start from.")
    version = whole_number("format_version", values.pop("format_version", FORMAT_VERSION), 1)
    check_version("recipe", version, FORMAT_VERSION)
    # A recipe file names the same agents for ever, so that it repeats its run.
    return Recipe().changed(**_with_versions(values, FIRST))


def load_recipe(source: str | os.PathLike = "quick", **changes: Any) -> Recipe:
    """A built-in recipe or a TOML file, with any changes.

    >>> load_recipe("push-fold", minutes=5, game={"stack": 300}).game["stack"]
    300

    Args:
        source: The name of a built-in recipe, or the path of a TOML file.
        **changes: Keys to change, as `Recipe.changed` takes them.

    Returns:
        The recipe, checked.

    Raises:
        InputError: There is no such recipe, or it holds an unknown key or a bad value.
    """
    path = _FOLDER / f"{source}.toml" if source in BUILT_IN else Path(source).expanduser()
    if not path.is_file():
        if path.suffix or len(path.parts) > 1 or path.is_dir():
            raise InputError(
                f"There is no recipe file at {str(source)!r}. The built-in ones are {', '.join(BUILT_IN)}."
            )
        raise unknown("recipe", source, BUILT_IN)
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"A recipe is a TOML file of at most {_MAX_BYTES:,} bytes.")
        recipe = parse_recipe(read_text(path))
    except InputError as error:
        raise InputError(f"Cannot use the recipe {str(source)!r}. {error}") from None
    return recipe.changed(**changes)
