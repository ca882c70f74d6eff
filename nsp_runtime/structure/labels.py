"""Secondary structure classes and state thresholds."""

Q8 = "GHIBESTC"
Q3 = "HEC"
Q8_TO_Q3 = str.maketrans(Q8, "HHHEECCC")
Q8_GROUP_SIZES = (3, 2, 3)
EXPOSED_RSA = 0.25
DISORDER_CUTOFF = 0.5
STATES = ("helix", "strand", "coil", "exposed", "disordered")

VALUE_COLUMNS: dict[str, slice | int] = {
    "q8_prob": slice(0, 8),
    "q3_prob": slice(8, 11),
    "disorder": 11,
    "rsa": 12,
    "phi": 13,
    "psi": 14,
}
"""The columns of the head's decoded output, which is also the cached result."""
