"""The seam between searches and scores: a source of local scores, and the scorer that caches them."""
