"""Plotly figures as plain dictionaries. They follow the shape of a result, and do no statistics."""
