"""Language models as agents: the prompts, the calls, the reading of replies, and the journal."""
