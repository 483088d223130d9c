"""The lasso, ridge and elastic net, with a solver for each shape of data."""
