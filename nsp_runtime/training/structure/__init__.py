"""Data, training and evaluation of the structure head."""
