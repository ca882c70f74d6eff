"""Topology labels, the head's residue classes and the signal peptide types."""

from typing import Literal, get_args

TOPOLOGY_LABELS = "SMBIO"
SIGNAL, HELIX, STRAND, INSIDE, OUTSIDE = list(TOPOLOGY_LABELS)
CLEAVAGE, GPI_SIGNAL = "C", "G"
RESIDUE_CLASSES = TOPOLOGY_LABELS + CLEAVAGE + GPI_SIGNAL
"""The head separates the last residue of a signal peptide, and the C-terminal peptide
that a GPI anchor replaces."""
CLASS_TO_LABEL = str.maketrans({CLEAVAGE: SIGNAL, GPI_SIGNAL: OUTSIDE})

SignalPeptide = Literal["none", "sec", "lipoprotein", "tat"]
SIGNAL_TYPES: tuple[SignalPeptide, ...] = get_args(SignalPeptide)[1:]
