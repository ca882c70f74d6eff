"""The pipeline from validated proteins to results and output files."""
