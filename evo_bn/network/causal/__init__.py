"""The effect of setting one variable on another, in a learned network."""
