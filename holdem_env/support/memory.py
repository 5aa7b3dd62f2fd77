"""Refuses work that cannot fit in memory, before anything is allocated."""

import psutil

from holdem_env.support.errors import InputError


def check_fits(what: str, size: int, remedy: str, free: int | None = None) -> None:
    """Raises an `InputError` if `what`, of `size` bytes, needs more than `free`, by default the free RAM."""
    if size <= 2**26:  # Not worth asking the system.
        return
    free = psutil.virtual_memory().available if free is None else free
    if size > free:
        raise InputError(
            f"{what} would take {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
