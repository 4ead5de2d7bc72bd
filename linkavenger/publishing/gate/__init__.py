"""The gate: what a linkset must pass before it is published."""
