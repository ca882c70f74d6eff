"""Accuracy benchmarks and tolerance checks."""
