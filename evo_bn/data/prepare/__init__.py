"""What each column is, and its codes."""
