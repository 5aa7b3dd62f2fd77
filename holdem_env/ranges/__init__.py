"""Holdings and their weights: ranges, their notation, and equity."""
