"""The exact cubic smoothing spline."""
