"""Estimators that take luck out of a win rate and leave its mean as it is."""
