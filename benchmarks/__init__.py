"""Benchmarks. Run each module with `python -m` from the root of a checkout."""
