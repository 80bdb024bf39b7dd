"""Graphs: the bit-row encoding, conversions, constraints and distances."""
