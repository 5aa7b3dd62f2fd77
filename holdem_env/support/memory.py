"""Refuses work that cannot fit in memory, before anything is allocated."""

import psutil

from holdem_env.support.errors import InputError


def check_fits(what: str, size: int, remedy: str) -> None:
    """Raises an `InputError` if `what`, of `size` bytes, needs more memory than is free."""
    if size > 2**26 and size > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{what} would take {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
