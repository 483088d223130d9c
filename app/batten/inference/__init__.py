"""What is read from a fit: bands, tests, answers and checks of the residuals."""
