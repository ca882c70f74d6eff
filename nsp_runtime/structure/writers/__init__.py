"""One writer per structure output format."""
