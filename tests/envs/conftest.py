from support.runs import workplace  # noqa: F401
