"""Episodes on one table or many: the one step, and the one loop that seats agents."""
