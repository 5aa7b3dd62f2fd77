"""The trained agents that come with the package, and their versions."""

from pathlib import Path
from typing import Any

SHIPPED = Path(__file__).parent / "weights"
# Oldest first. Each has a policy file of its name, which never changes: a better agent is a new version.
TRAINED = ("heads-up-v1", "six-max-v1", "heads-up-v2", "six-max-v2")
NEWEST = {name.rpartition("-v")[0]: name for name in TRAINED}
FIRST = {name: f"{name}-v1" for name in NEWEST}


def with_version(source: Any, versions: dict[str, str] = NEWEST) -> Any:
    """Adds the version to a trained agent's name that has none, and leaves any other source as it is.

    >>> with_version("heads-up", FIRST), with_version("random")
    ('heads-up-v1', 'random')
    """
    return versions.get(source, source) if isinstance(source, str) else source
