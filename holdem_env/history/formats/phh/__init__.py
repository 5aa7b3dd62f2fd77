"""PHH, the Poker Hand History format: a TOML document for each hand."""
