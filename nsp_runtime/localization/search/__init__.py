"""Homology search against the reference, in process or with PSI-BLAST."""
