"""The network that per-residue tasks share."""
