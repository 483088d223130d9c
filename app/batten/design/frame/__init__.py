"""The rows that a fit uses, with their response, weights and offset."""
