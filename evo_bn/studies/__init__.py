"""Grids of runs from one file: the runner, the statistics and the report."""
