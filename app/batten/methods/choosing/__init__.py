"""What the methods that select or predict take from the noise: folds that follow it, and a scale for AIC and BIC."""
