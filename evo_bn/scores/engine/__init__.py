"""The scorer, its cache and the compiled formulas."""
