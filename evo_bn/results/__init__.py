"""The result, its record and its folder."""
