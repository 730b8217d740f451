"""Carries out a tick: phases become a plan, which a compiled loop runs on one thread or many."""
