"""The local searches of the memetic algorithm."""
