"""Terms: from a table and their specifications to the columns of a model."""
