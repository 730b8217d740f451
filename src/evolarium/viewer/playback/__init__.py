"""Time in an open run: playing, pausing, rewinding and comparing."""
