"""Variables that are regressions on their parents: numbers, and states with numeric or ordinal parents."""
