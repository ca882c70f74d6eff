"""Device selection, resource limits, worker threads, batching and progress."""
