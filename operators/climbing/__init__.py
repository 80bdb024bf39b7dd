"""The local search of the memetic algorithm."""
