"""The live viewer: a server, and its page in `static/`."""
