"""Evaluation: links against a reference."""
