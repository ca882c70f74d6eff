"""File handling without domain knowledge."""
