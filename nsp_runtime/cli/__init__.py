"""Argument parsing. Commands import their implementation lazily to keep help fast."""
