"""Where an exploiter's winnings come from, in words."""
