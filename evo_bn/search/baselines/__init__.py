"""The classical searches, on the same kernels and moves as the evolutionary ones."""
