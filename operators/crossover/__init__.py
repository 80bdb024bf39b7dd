"""Recombination."""
