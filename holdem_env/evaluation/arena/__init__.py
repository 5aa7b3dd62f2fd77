"""Agents against each other: duplicate deals, win rates with intervals, and round robins."""
