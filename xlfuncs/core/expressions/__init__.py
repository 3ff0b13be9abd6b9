"""Arithmetic that users type, for a model, a driver tree or a column. It is parsed, never run."""
