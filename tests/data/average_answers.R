# Rscript average_answers.R > average_answers.json
# Standardised means by hand. Their variance is the delta method's, with a numerical gradient, plus that of the rows' mean.
library(survival); library(splines)
z <- qnorm(0.975)
# `each(b)` gives one column of predictions for each setting; `f` maps their means to one number.
interval <- function(each, b, V, f) {
  rows <- each(b); m <- colMeans(rows)
  slope <- function(g, x) sapply(seq_along(x), function(j) { h <- 1e-6 * (seq_along(x) == j); (g(x + h) - g(x - h)) / 2e-6 })
  g <- slope(function(b) f(colMeans(each(b))), b)
  se <- sqrt(c(g %*% V %*% g) + sum((sweep(rows, 2, m) %*% slope(f, m))^2) / nrow(rows)^2)
  f(m) + c(0, -z, z) * se
}
design <- function(fit, d, ...) model.matrix(delete.response(terms(fit)), transform(d, ...), xlev = fit$xlevels)
both <- function(each, b, V, link, inverse) list(
  mean = inverse(interval(each, b, V, function(m) link(m[1]))),
  contrast = exp(interval(each, b, V, function(m) link(m[1]) - link(m[2]))),
  difference = interval(each, b, V, function(m) m[1] - m[2]),
  ratio = exp(interval(each, b, V, function(m) log(m[1] / m[2]))))

d <- read.csv("birthwt.csv")
fit <- glm(low ~ ns(lwt, 2) + smoke + age + smoke:age + factor(race), binomial, d, epsilon = 1e-14)
X <- list(design(fit, d, smoke = 1), design(fit, d, smoke = 0))
logistic <- both(function(b) sapply(X, function(x) plogis(x %*% b)), coef(fit), vcov(fit), qlogis, plogis)

fit <- MASS::polr(factor(pmin(ftv, 2)) ~ age + smoke, d, Hess = TRUE, control = list(reltol = 1e-15))
X <- list(cbind(30, d$smoke), cbind(20, d$smoke))
middle <- function(b) sapply(X, function(x) plogis(b[4] - x %*% b[1:2]) - plogis(b[3] - x %*% b[1:2]))
ordinal <- both(middle, c(coef(fit), fit$zeta), vcov(fit), qlogis, plogis)

# The baseline's own variance is that of survfit, less the coefficients' part. Breslow's sums give it with no ties.
d <- read.csv("gbsg-untied.csv")
fit <- coxph(Surv(rfstime, status) ~ hormon + age + ns(nodes, 3) + strata(meno), d, eps = 1e-11)
x <- model.matrix(fit); X <- list(cbind(1, x[, -1]), cbind(0, x[, -1]))
totals <- function(b, s) sapply(d$rfstime[d$status == 1 & d$meno == s & d$rfstime <= 1500],
  function(t) sum(exp(x %*% b)[d$rfstime >= t & d$meno == s]))
risks <- function(b) {
  H <- sapply(0:1, function(s) sum(1 / totals(head(b, -2), s))) + tail(b, 2)
  sapply(X, function(x) 1 - exp(-H[d$meno + 1] * exp(x %*% head(b, -2))))
}
V <- diag(c(0 * coef(fit), sapply(0:1, function(s) sum(1 / totals(coef(fit), s)^2)))); V[1:5, 1:5] <- vcov(fit)
cox <- both(risks, c(coef(fit), 0, 0), V, function(p) log(-log(1 - p)), function(h) 1 - exp(-exp(h)))
stopifnot(abs(cox$mean[1] - mean(1 - summary(survfit(fit, transform(d, hormon = 1)), times = 1500)$surv)) < 1e-9)

listed <- function(parts) paste0("{", paste0('"', names(parts), '": ', parts, collapse = ", "), "}")
numbers <- function(found) listed(sapply(found, function(x) paste0("[", paste(signif(x, 10), collapse = ", "), "]")))
cat(listed(sapply(list(logistic = logistic, ordinal = ordinal, cox = cox), numbers)), "\n", sep = "")
