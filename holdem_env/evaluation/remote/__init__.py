"""Matches that are dealt elsewhere: by a dealer of the ACPC, or by Slumbot."""
