from support.runs import cli, workplace  # noqa: F401
