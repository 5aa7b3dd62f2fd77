"""What recorded decisions on the turn and the river cost, against the solver."""
