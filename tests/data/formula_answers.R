# Writes formula_answers.json. Run it in this folder.
suppressMessages({library(survival); library(splines); library(mgcv)})
case <- function(data, family, formula) {
  rows <- read.csv(data, stringsAsFactors = TRUE)
  f <- as.formula(formula)
  fit <- switch(family, cox = coxph(f, rows), smooth = gam(f, data = rows, method = "REML"), glm(f, family, rows))
  answer <- if (family == "cox") sprintf('"log_likelihood": %.12g', fit$loglik[2]) else
    sprintf('"deviance": %.12g, "intercept": [%.12g, %.12g]', deviance(fit), coef(fit)[1], sqrt(vcov(fit)[1, 1]))
  sprintf('{"data": "%s", "family": "%s", "formula": "%s", %s}', data, family, gsub('"', '\\\\"', formula), answer)
}
cases <- c(
  sapply(c(
    "bwt ~ lwt * age + factor(race)",
    "bwt ~ factor(race):lwt",
    "bwt ~ factor(smoke)/factor(race) + log(lwt) + lwt",
    "bwt ~ factor(smoke):factor(race)",
    "bwt ~ (age + lwt + smoke)^2 - age:lwt",
    "bwt ~ bs(lwt, 4, degree = 2) + poly(age, 2, raw = TRUE):factor(ui)",
    "bwt ~ ns(lwt, knots = c(110, 140), Boundary.knots = c(90, 200)) * factor(smoke) + ns(age)"
  ), case, data = "birthwt.csv", family = "gaussian"),
  case("birthwt.csv", "poisson", "ftv ~ age + offset(log(lwt))"),
  case("menarche.csv", "binomial", "cbind(Menarche, Total - Menarche) ~ Age"),
  case("menarche.csv", "binomial", "cbind(Menarche, Total) ~ ."),
  case("lung.csv", "cox", "Surv(time, status) ~ age + strata(sex)"),
  case("transplants.csv", "cox", "Surv(start, stop, event == 1) ~ age * surgery"),
  case("airquality.csv", "smooth", 'Ozone ~ s(Temp, bs = "cc", k = 6, fx = TRUE) + s(Wind, bs = "cr", fx = TRUE)'),
  case("airquality.csv", "smooth", "Ozone ~ te(Wind, Temp, k = c(4, 3), fx = TRUE)")
)
writeLines(c("[", paste(cases, collapse = ",\n"), "]"), "formula_answers.json")
