"""Interfaces and helpers that all prediction tasks share."""
