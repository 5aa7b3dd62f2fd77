"""`holdem train`: self-play from a recipe."""

import datetime
import os
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from holdem_env.cli.flags import AsJson, game_flags
from holdem_env.cli.output import INTERRUPTED, plain, print_json, print_table, say, win_rate
from holdem_env.support.errors import InputError, quote
from holdem_env.support.toml import parse_toml

if TYPE_CHECKING:
    from holdem_env.learning import Outcome, Recipe

_MOST_SEEDS = 10_000


@game_flags
def command(
    recipe: Annotated[
        str | None,
        typer.Argument(
            help="A TOML file, or a built-in recipe: quick (the default), kuhn, leduc, push-fold, "
            "push-fold-v2, river, flop, heads-up-v2, heads-up-v2-finish, six-max-v2, six-max-v2-finish, "
            "or for the shipped agents' first versions heads-up, heads-up-finish, six-max or six-max-finish."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder.  [default: a new one in runs/]")] = None,
    minutes: Annotated[float | None, typer.Option(help="Train for this long, in all.")] = None,
    decisions: Annotated[
        int | None, typer.Option(help="Train on this many, which makes a run repeatable.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="[default: drawn, and recorded]")] = None,
    seeds: Annotated[
        str | None,
        typer.Option(
            metavar="N,N-N,...", help="Train each of these seeds in turn, into OUT/seed-N: 1-3 or 4,7."
        ),
    ] = None,
    algorithm: Annotated[str | None, typer.Option(help="selfplay, towers, sb3, deep-cfr or nfsp.")] = None,
    start_from: Annotated[str | None, typer.Option(help="A trained agent to go on from.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")] = False,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any key of a recipe, such as selfplay.epochs=2."),
    ] = None,
    hands: Annotated[
        int, typer.Option(min=0, help="Hands against each baseline at the end; 0 for none.")
    ] = 40_000,
    as_json: AsJson = False,
    *,
    settings: dict[str, Any],
) -> None:
    """Train an agent by self-play. Flags override the recipe."""
    from holdem_env.learning import load_recipe, train, train_seeds
    from holdem_env.learning.recipes import BUILT_IN
    from holdem_env.learning.training import check_train_extra

    check_train_extra()
    from holdem_env.learning.run_folder import RECIPE_FILE, stored_recipe

    leads = os.environ.get("RANK", "0") == "0"  # Of several processes, one reads the folder and reports.
    if resume and out is None:
        raise InputError("--resume needs the folder of the run: add --out DIR.")
    if recipe and recipe not in BUILT_IN and (stored := Path(recipe, RECIPE_FILE)).is_file():
        raise InputError(
            f"{recipe!r} is a run folder, and not a recipe. Give {str(stored)!r} to repeat the run, or "
            "carry it on with --out FOLDER --resume."
        )
    if 0 < hands < 1000:
        raise InputError(f"--hands must be 0 or at least 1,000, not {hands}.")
    flags = dict(minutes=minutes, decisions=decisions, seed=seed, algorithm=algorithm, start_from=start_from)
    given = {key: value for key, value in flags.items() if value is not None}
    if seeds is not None and seed is not None:
        raise InputError("--seed and --seeds contradict each other. Give only one of the two.")
    several = [] if seeds is None else _parse_seeds(seeds)
    resumed = _resumed_folder(out, several) if out and resume and leads else None
    chosen = stored_recipe(resumed) if resumed and not recipe else load_recipe(recipe or "quick")
    chosen = chosen.changed(game=settings, **given)
    for change in changes or ():
        chosen = chosen.changed(**_parse_change(change))

    out = out or Path("runs", f"{Path(recipe or 'quick').stem}-{datetime.datetime.now():%Y%m%d-%H%M%S}")
    if several:
        outcomes = train_seeds(chosen, out, several, resume=resume, progress=True)
    else:
        outcomes = [train(chosen, out, resume=resume, progress=True)]
    if not leads:
        return
    for outcome in outcomes:
        trained = stored_recipe(outcome.folder)
        results = _against_baselines(trained, outcome, hands if outcomes[-1].finished else 0)
        _report(outcome, results, as_json, trained.table()["variant"])
    if not outcomes[-1].finished:
        again = ["holdem", "train", "--out", str(out), *(["--seeds", seeds] if seeds else []), "--resume"]
        say(f"Stopped early, and saved. To carry on: {shlex.join(again)}")
        raise typer.Exit(INTERRUPTED)


def _parse_seeds(text: str) -> list[int]:
    """Seeds and ranges of them.

    >>> _parse_seeds("1-3, 7")
    [1, 2, 3, 7]
    """
    seeds: list[int] = []
    for word in text.replace(",", " ").split() or [""]:
        ends = re.fullmatch(r"(\d{1,19})(?:-(\d{1,19}))?", word)
        if not ends or not 0 <= int(ends[2] or ends[1]) - int(ends[1]) < _MOST_SEEDS:
            raise InputError(
                f"--seeds takes seeds, and rising ranges of at most {_MOST_SEEDS:,}, such as 1-3 or 4,7, "
                f"not {quote(text)}."
            )
        seeds += range(int(ends[1]), int(ends[2] or ends[1]) + 1)
    if text.isdecimal() and seeds[0] > 1:
        say(f"This trains the one seed {text}. For that many seeds, give --seeds 1-{text}.")
    return seeds


def _resumed_folder(out: Path, seeds: list[int]) -> Path:
    """The run whose recipe a resume takes. Of several seeds it is the first, which was trained first."""
    from holdem_env.learning.seeds import seed_folders

    begun = seed_folders(out)
    if begun and not seeds:
        raise InputError(
            f"{str(out)!r} is a folder of seeds. Add all that it is to hold, such as "
            f"--seeds {','.join(map(str, begun))}."
        )
    return next((begun[seed] for seed in (*seeds, *begun) if seed in begun), out)


def _parse_change(change: str) -> dict[str, Any]:
    """`KEY=VALUE` as TOML. Text needs no quotes."""
    key, equals, value = change.partition("=")
    for line in (change, f"{key}='''{value}'''") if equals else ():
        try:
            return parse_toml(line)
        except InputError:
            continue
    raise InputError(f"--set takes KEY=VALUE, such as selfplay.epochs=2, not {quote(change)}.")


def _against_baselines(recipe: "Recipe", outcome: "Outcome", hands: int) -> list[dict[str, Any]]:
    from holdem_env.agents.loading import BASELINES, PUSH_FOLD_BASELINES
    from holdem_env.evaluation import evaluate
    from holdem_env.support.progress import progress_bar

    results: list[dict[str, Any]] = []
    if not hands or not outcome.finished:
        return results
    table = recipe.table()
    baselines = PUSH_FOLD_BASELINES if table["actions"] == "push-fold" else BASELINES
    with progress_bar("Evaluating") as report:
        for name in baselines:
            pair = [outcome.policy, name]
            own = evaluate(pair, hands=hands, seed=outcome.seed, estimator="all-in", **table).agents[0]
            results.append({"name": name, "bb_per_100": own.bb_per_100, "ci95": own.ci95})
            report(len(results) / len(baselines))
    return results


def _report(outcome: "Outcome", results: list[dict[str, Any]], as_json: bool, variant: str) -> None:
    if as_json:
        paths = {"folder": str(outcome.folder), "policy": str(outcome.policy)}
        print_json(
            outcome._asdict() | paths | {"seconds": round(outcome.seconds, 2), "baselines": results}, variant
        )
        return
    work = f"{outcome.decisions:,} decisions in {outcome.seconds:,.0f} s"
    print(f"Trained on {work}, with seed {outcome.seed}.")
    print(plain(f"Saved {outcome.policy}"))
    if results:
        rows = [(result["name"], win_rate(result["bb_per_100"], result["ci95"])) for result in results]
        print_table(("against", "bb/100, with its 95% interval"), rows)
