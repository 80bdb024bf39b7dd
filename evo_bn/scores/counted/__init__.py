"""Local scores from counts: the compiled formula, and scores in Python."""
