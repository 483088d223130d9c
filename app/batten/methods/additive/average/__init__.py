"""`hold: "average"`: the mean of every row's prediction with one column set."""
