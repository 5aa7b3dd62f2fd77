"""The parts of `holdem play`."""
