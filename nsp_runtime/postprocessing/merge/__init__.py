"""`nsp merge`: the results of several chunks as the results of one run."""
