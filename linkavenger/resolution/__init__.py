"""Resolution: from probabilities to outcomes."""
