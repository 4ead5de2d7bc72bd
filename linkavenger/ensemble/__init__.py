"""The ensemble: language models vote on the entities of which the local model is least sure."""
