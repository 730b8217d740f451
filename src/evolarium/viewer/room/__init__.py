"""One person's viewer: the runs that are open, and the tabs that show them."""
