"""Many tests at once, in chunks, on an executor."""
