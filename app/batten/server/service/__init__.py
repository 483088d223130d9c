"""Running requests: finding their data, splitting it into groups, and adding figures."""
