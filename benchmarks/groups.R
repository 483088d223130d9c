# Rscript groups.R FILE GROUPS
# Reads x and then y, each group's rows together, and times a loop over smooth.spline.
arguments <- commandArgs(trailingOnly = TRUE)
values <- array(readBin(arguments[1], "double", file.size(arguments[1]) / 8), c(200, as.integer(arguments[2]), 2))
df <- numeric(dim(values)[2])
seconds <- system.time(for (g in seq_along(df)) df[g] <- smooth.spline(values[, g, 1], values[, g, 2])$df)[["elapsed"]]
cat(jsonlite::toJSON(list(seconds = seconds, df = df), digits = NA, auto_unbox = TRUE))
