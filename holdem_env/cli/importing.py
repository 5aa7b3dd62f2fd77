"""Imports a large part of the package for a command, without the garbage collector's searches."""

import gc
import importlib
import sys


def import_for_good(module: str) -> None:
    """All that an import makes lives to the end, so the collector need not search it, now or at exit."""
    if module not in sys.modules and gc.isenabled():
        gc.disable()
        try:
            importlib.import_module(module)
            gc.freeze()
        finally:
            gc.enable()
