"""Fitted tables, sampling, exact inference and file formats."""
