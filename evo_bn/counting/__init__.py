"""The sums over rows that scores are made of."""
