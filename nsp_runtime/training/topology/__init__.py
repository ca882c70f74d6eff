"""Data, training and evaluation of the topology head."""
