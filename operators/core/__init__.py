"""What all operators work on: the problem and the individual."""
