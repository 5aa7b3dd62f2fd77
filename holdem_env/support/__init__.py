"""Plumbing that knows nothing of poker: compiling and its cache, errors, files and progress."""
