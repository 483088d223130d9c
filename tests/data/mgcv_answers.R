# Writes mgcv_answers.json: Rscript mgcv_answers.R > mgcv_answers.json
suppressMessages({
  library(mgcv)
  library(splines)
})
set.seed(1)
n <- 400
d <- data.frame(a = round(runif(n), 4), b = round(rgamma(n, 4), 4), c = round(rnorm(n), 4), e = round(runif(n), 4))
d$g <- factor(sample(c("p", "q", "r"), n, TRUE))
d$w <- sample(1:3, n, TRUE)
d$o <- round(rnorm(n, 0, 0.3), 4)
eta <- with(d, sin(5 * a) * (1 + (g == "q")) / 1.5 + 0.5 * cos(b / 1.5) * a + 0.15 * c + 0.3 * (g == "r"))
d$gaussian <- round(eta + d$o + rnorm(n) / sqrt(d$w), 4)
d$binomial <- rbinom(n, d$w, plogis(eta + d$o)) / d$w
d$poisson <- rpois(n, exp(eta + d$o))
at <- data.frame(a = c(0.1, 0.35, 0.6, 0.9), b = c(2, 6, 3, 4.5), c = c(0, 1, -1, 0.5), e = 0.5, g = c("p", "q", "r", "q"), o = 0)

models <- list(
  smooths = "s(a, bs = 'cr', k = 10) + s(b, bs = 'cr', k = 8) + s(e, bs = 'cr', k = 6) + c + g",
  tensor = "te(a, b, k = c(6, 4)) + c + g",
  by = "s(a, bs = 'cr', k = 8, by = g) + c + g"
)

linear <- function(fit, rows) list(estimate = drop(rows %*% coef(fit)), se = sqrt(rowSums((rows %*% vcov(fit)) * rows)))

answer <- function(model, family) {
  d$y <- d[[family]]
  formula <- as.formula(paste("y ~", models[[model]], "+ offset(o)"))
  control <- gam.control(epsilon = 1e-12, newton = list(conv.tol = 1e-10))
  fit <- gam(formula, family, d, weights = w, method = "REML", control = control)
  design <- function(...) predict(fit, do.call(transform, list(at, ...)), type = "lpmatrix")
  tests <- summary(fit)
  h <- 1e-4
  list(
    model = model, family = family, df = sum(fit$edf), deviance = deviance(fit),
    link = linear(fit, design()),
    first = linear(fit, (design(a = at$a + h) - design(a = at$a - h)) / (2 * h)),
    second = linear(fit, (design(a = at$a + h) - 2 * design() + design(a = at$a - h)) / h^2),
    difference = linear(fit, design(g = "q") - design(g = "p")),
    edf = I(tests$s.table[, 1]), test_df = I(tests$s.table[, 2]), p_value = I(tests$s.table[, 4]),
    plain_p_value = tests$pTerms.table[, 3]
  )
}

path_of <- function(family, direction, k) {
  d$y <- d[[family]]
  full <- glm(y ~ ns(a, 3) + ns(b, 3) + c + e + g + ns(a, 3):g, family, d, weights = w)
  start <- if (direction == "forward") update(full, . ~ 1) else full
  found <- step(start, formula(full), direction = direction, k = k, trace = 0)
  list(family = family, direction = direction, select = if (k == 2) "aic" else "bic", deviance = I(found$anova$`Resid. Dev`))
}

families <- c("gaussian", "binomial", "poisson")
fits <- unlist(lapply(names(models), function(model) lapply(families, answer, model = model)), recursive = FALSE)
steps <- list()
for (family in families) for (direction in c("backward", "forward", "both")) for (k in c(2, log(n))) {
  steps[[length(steps) + 1]] <- path_of(family, direction, k)
}
everything <- list(mgcv = format(packageVersion("mgcv")), data = d, at = at, fits = fits, steps = steps)
cat(jsonlite::toJSON(everything, dataframe = "columns", digits = I(12), auto_unbox = TRUE), "\n")
