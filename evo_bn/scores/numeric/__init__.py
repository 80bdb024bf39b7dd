"""Local scores from sums and cross-products of numbers."""
