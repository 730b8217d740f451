"""What a tab can show: a run, two runs, Then and now, or the challenge."""
