"""Cut a target that is far larger than the source down to the entities that are worth describing."""
