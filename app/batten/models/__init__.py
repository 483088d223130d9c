"""What a fit leaves: predictors, their stored form, and exports."""
