"""The JSON form of a model, in which it is stored and exported. docs/model-format.md describes it."""
