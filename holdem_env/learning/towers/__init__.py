"""`--algorithm towers`: self-play of whole hands on sampled ranges, for any table."""
