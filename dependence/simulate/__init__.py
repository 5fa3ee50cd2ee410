"""Simulated data, for examples, teaching and checks."""
