# Rscript peers.R FILE COLUMNS CALL REPEATS
# Reads a matrix of doubles whose last column is y, times CALL on it, and prints JSON.
arguments <- commandArgs(trailingOnly = TRUE)
values <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
table <- matrix(values, ncol = as.integer(arguments[2]))
y <- table[, ncol(table)]
x <- table[, -ncol(table)]
rm(values, table)
columns <- function(x) setNames(as.data.frame(x), paste0("x", seq_len(NCOL(x)) - 1))
frame <- if (NCOL(x) <= 30) cbind(columns(x), y = y)
suppressMessages({
  library(glmnet)
  library(leaps)
  library(mgcv)
  library(survival)
})

call <- str2lang(arguments[3])
seconds <- numeric()
for (i in seq_len(as.integer(arguments[4]))) seconds[i] <- system.time(fit <- eval(call))[["elapsed"]]

at <- seq(0.01, 0.99, length.out = 99)
if (inherits(fit, "cv.glmnet")) fit <- fit$glmnet.fit
if (inherits(fit, "gamm")) fit <- fit$gam
answer <- if (inherits(fit, "multnet")) {
  own <- function(k) list(intercepts = unname(fit$a0[k, ]), slopes = t(as.matrix(fit$beta[[k]])))
  list(lambdas = fit$lambda, classes = lapply(seq_along(fit$beta), own))
} else if (inherits(fit, "glmnet")) {
  list(lambdas = fit$lambda, intercepts = unname(fit$a0), slopes = t(as.matrix(fit$beta)))
} else if (inherits(fit, "regsubsets")) {
  list(rss = summary(fit)$rss)
} else if (inherits(fit, "gam")) {
  list(df = sum(fit$edf), link = as.vector(predict(fit, columns(matrix(at, length(at), NCOL(x))))))
} else {
  list(df = fit$df, link = predict(fit, at)$y)
}
cat(jsonlite::toJSON(c(list(seconds = median(seconds)), answer), digits = NA, auto_unbox = TRUE))
