"""What compiled code stands on: Numba's options and cache, machine primitives, bit rows, random numbers."""
