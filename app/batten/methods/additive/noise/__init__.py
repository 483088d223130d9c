"""A model of terms under its noise."""
