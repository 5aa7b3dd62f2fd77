"""The text that PokerStars exports, which GGPoker and many other sites copy."""
