"""Profiles: what each entity is, as typed values and as a vector."""
