"""Sequence input: parsing, normalization, validation and notices."""
