"""How each player plays: tracker statistics, pre-flop charts and hands worth a look."""
