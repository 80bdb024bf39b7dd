"""Moves, mutations, recombination, initialisers and operator distributions."""
