"""An agent that solves the turn and the river as it meets them."""
