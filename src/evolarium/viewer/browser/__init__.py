"""The host of a room in a published page: Python in a Worker, behind the scripts of `static/published/`."""
