"""Find the genes and pathways that a correlation misses."""

__version__ = "0.1.0"
