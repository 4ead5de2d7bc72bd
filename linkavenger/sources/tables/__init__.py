"""Tables as a source: a row is an entity, and a column a field."""
