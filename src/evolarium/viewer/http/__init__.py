"""The web server: Starlette and uvicorn, in front of a room."""
