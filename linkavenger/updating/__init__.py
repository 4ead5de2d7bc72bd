"""Bring a run up to date: what has changed since it, and what that did to its links."""
