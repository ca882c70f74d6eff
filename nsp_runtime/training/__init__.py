"""Labeled data, the embedding store, training and evaluation."""
