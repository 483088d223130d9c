"""What fits answer. A number that is undefined is held as NaN or infinity here, and written as null."""
