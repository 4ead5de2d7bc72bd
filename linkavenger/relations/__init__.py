"""Propose broader and narrower pairs, for the entities that have no match."""
