"""What the page may ask, and what it is answered, whatever carries it."""
