"""What decides a run before it starts: options, config files and gene files."""
