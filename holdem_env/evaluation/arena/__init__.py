"""The tables at which agents meet: who sits where, and the same deal in every rotation."""
