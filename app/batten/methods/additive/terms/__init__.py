"""What is tested and reported of each term of a fitted model."""
