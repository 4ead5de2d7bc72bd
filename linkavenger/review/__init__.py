"""Looking into a finished run."""
