"""The HTML page and the matplotlib figures."""
