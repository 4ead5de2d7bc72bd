"""Blocking: the few pairs that are worth comparing."""
