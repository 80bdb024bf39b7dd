"""Decomposable scores. Higher is better."""
