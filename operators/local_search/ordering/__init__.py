"""A search over orders of the variables, each standing for the best known families that fit it."""
