"""Files that a crash cannot leave half done: text, checkpoints and tables."""
