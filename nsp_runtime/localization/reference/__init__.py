"""Reference databases of proteins with known localization."""
