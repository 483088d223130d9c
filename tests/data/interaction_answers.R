# Writes interaction_answers.json: Rscript interaction_answers.R > interaction_answers.json
suppressMessages(library(mgcv))
d <- na.omit(read.csv("hitters.csv", stringsAsFactors = TRUE))
rows <- c(1, 50, 120, 200)
models <- c(
  pure = "s(Years, bs = 'cr', k = 6) + s(Hits, bs = 'cr', k = 6) + ti(Years, Hits, k = c(5, 4))",
  one = "s(Years, bs = 'cr', k = 6) + ti(Years, Hits, mc = c(FALSE, TRUE))",
  lines = "Years + Hits + ti(Years, Hits)"
)
surface <- function(model) {
  control <- gam.control(epsilon = 1e-12, newton = list(conv.tol = 1e-10))
  fit <- gam(as.formula(paste("log(Salary) ~", model)), data = d, method = "REML", control = control)
  tests <- summary(fit)$s.table
  list(formula = model, fitted = unname(fitted(fit)[rows]), edf = I(tests[, 1]), p_value = I(tests[, 4]))
}
product <- function(model) {
  table <- coef(summary(lm(as.formula(paste("Salary ~", model)), d)))
  list(formula = model, estimate = unname(table[, 1]), se = unname(table[, 2]))
}
everything <- list(
  at = d[rows, c("Years", "Hits")],
  surfaces = lapply(models, surface),
  products = lapply(c("Hits * Division", "log(Years) * Hits", "Years * Hits * Division"), product)
)
cat(jsonlite::toJSON(everything, dataframe = "columns", digits = I(10), auto_unbox = TRUE), "\n")
