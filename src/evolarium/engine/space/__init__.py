"""Where things are, who is near, and who gets what several want."""
