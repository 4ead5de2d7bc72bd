"""Publishing: a linkset as files."""
