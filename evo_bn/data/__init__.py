"""Tables: reading, preparing, encoding and counting."""
