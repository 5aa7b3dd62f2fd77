"""`holdem export`: from a trained network to an ONNX file."""

import importlib
import pickle
from pathlib import Path
from typing import Annotated, Any

import typer

from holdem_env.cli.flags import flags_of
from holdem_env.cli.output import say
from holdem_env.cli.saving import check_destination
from holdem_env.support.errors import InputError, one_of, quote

_SB3_PACKAGES = {
    **dict.fromkeys(("A2C", "DDPG", "DQN", "PPO", "SAC", "TD3"), "stable_baselines3"),
    **dict.fromkeys(("ARS", "CrossQ", "MaskablePPO", "QRDQN", "RecurrentPPO", "TQC", "TRPO"), "sb3_contrib"),
}


@flags_of("variant", "observation", "actions", "bet_sizes")
def command(
    source: Annotated[
        str,
        typer.Argument(
            help="A run folder, a policy file, a Stable-Baselines3 zip, or folder/file.py:name, which gives "
            "an agent, a Stable-Baselines3 model or a PyTorch module with its weights."
        ),
    ],
    out: Annotated[Path, typer.Argument(help="The file to write, such as model.onnx.")],
    module: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:CLASS", help="The module that a run of your own module trained."),
    ] = None,
    unpickle_as: Annotated[
        str | None,
        typer.Option(
            metavar="ALGORITHM",
            help="Open a Stable-Baselines3 zip as this algorithm, such as PPO. That runs any code in it.",
        ),
    ] = None,
    normalizer: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --unpickle-as, the saved VecNormalize. It is unpickled too."),
    ] = None,
    memory: Annotated[
        str | None,
        typer.Option(
            metavar="episode|hand", help="When a recurrent state starts afresh.  [default: episode]"
        ),
    ] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Write a network as an ONNX file, which plays without PyTorch.

    The last five settings say how a bare module or a Stable-Baselines3 model was trained. A run folder, a
    policy file or an agent knows them already.
    """
    from holdem_env import agents
    from holdem_env.agents.onnx_file import SUFFIX, has_onnx_name
    from holdem_env.agents.torch_agent import is_module
    from holdem_env.agents.user_code import made_by, names_code, without_keys

    if not has_onnx_name(out):
        raise InputError(f"{str(out)!r} must end in {SUFFIX}. Try: holdem export {source} model{SUFFIX}")
    check_destination("holdem export SOURCE", out, (SUFFIX,))
    settings |= {"memory": memory} if memory else {}
    if normalizer and not unpickle_as:
        raise InputError("--normalizer belongs to a Stable-Baselines3 zip. Give --unpickle-as too.")
    if unpickle_as:
        found = _unpickled_model(source, unpickle_as)
        settings["normalizer"] = normalizer and _unpickled_normalizer(normalizer)
    elif source.lower().endswith(".zip"):
        raise InputError(
            f"Opening the Stable-Baselines3 model {source!r} unpickles it, which runs any code in it. "
            "If you trust the file, name its algorithm: --unpickle-as PPO."
        )
    elif names_code(source) and module is None:
        found = made_by(source, {})[0]
    else:
        found = agents.load(source, module=module)

    if isinstance(found, agents.Network | agents.TorchAgent):
        if settings:
            flag = "--" + next(iter(settings)).replace("_", "-")
            raise InputError(f"{quote(source)} knows how it was trained. Leave out {flag}.")
    elif hasattr(found, "predict") and hasattr(found, "action_space"):
        found = agents.from_sb3(found, **settings)
    elif is_module(found):
        found = agents.from_torch(found, **settings)
    else:
        raise InputError(
            f"{quote(without_keys(source))} holds no network to export. Give a run, a model or a PyTorch "
            "module."
        )
    found.save(out)
    say(f"Wrote {out}: it observes {found.encoder.name!r} and plays {found.actions} in {found.variant}.")


def _unpickled_model(path: str, algorithm: str) -> Any:
    package = _SB3_PACKAGES[one_of("algorithm", algorithm, _SB3_PACKAGES)]
    try:
        return getattr(importlib.import_module(package), algorithm).load(path, device="cpu")
    except Exception as error:
        raise InputError(f"Cannot open {path!r} as {algorithm}: {type(error).__name__}: {error}") from error


def _unpickled_normalizer(path: Path) -> Any:
    try:
        return pickle.loads(path.read_bytes())  # `VecNormalize.load` would also want an environment.
    except Exception as error:
        raise InputError(
            f"Cannot open {str(path)!r} as a VecNormalize: {type(error).__name__}: {error}"
        ) from error
