"""Matching: a model that trains itself on the two sources gives each pair a probability."""
