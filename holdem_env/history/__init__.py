"""Hand histories in PHH: reading, replaying, writing, and arrays for offline learning."""

from holdem_env.history.writing import HandWriter, to_phh

__all__ = ["HandWriter", "to_phh"]
