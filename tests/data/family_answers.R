# Writes family_answers.json, in the form of known_answers.json. Run it in this folder.
suppressMessages({
  library(MASS)
  library(mgcv)
})
tight <- list(newton = list(conv.tol = 1e-11), epsilon = 1e-11)
smooth <- function(column, k) list(kind = "smooth", column = column, k = k)

# `tolerance` is for the link, its standard error and the parameter.
case <- function(name, file, method, request, call, tolerance, parameter = NULL, aic = FALSE) {
  d <- read.csv(file)
  d <- d[!is.na(d[[request$y]]), ]
  fit <- eval(call)
  request$at <- d[c(3, 40, 99), intersect(all.vars(formula(fit))[-1], names(d)), drop = FALSE]
  found <- predict(fit, request$at, se.fit = TRUE)
  rule <- function(path, value, tol) list(path = path, value = unname(c(value)), tol = tol)
  expect <- list(rule("predictions/link", found$fit, tolerance[1]), rule("predictions/se", found$se.fit, tolerance[2]))
  if (!is.null(parameter)) {
    value <- if (is.null(fit$theta)) fit$family$getTheta(TRUE) else fit$theta
    expect <- c(expect, list(rule(paste0("parameters/", parameter), value, tolerance[3])))
  }
  if (aic) expect <- c(expect, list(rule("aic", AIC(fit), 1e-7)))
  request$at <- as.list(request$at)
  list(name = name, data = file, route = paste0("fits/", method), request = request, source = deparse1(call), expect = expect)
}

cases <- list(
  case(
    "negative binomial by maximum likelihood", "quine.csv", "additive",
    list(y = "Days", x = list("Eth", "Sex", "Age", "Lrn"), family = "negative-binomial"),
    quote(glm.nb(Days ~ Eth + Sex + Age + Lrn, d, control = glm.control(1e-13, 100))), c(1e-6, 1e-4, 1e-4), "theta", TRUE
  ),
  case(
    "negative binomial by REML", "epil.csv", "additive",
    list(y = "y", x = list(smooth("base", 6), "trt"), family = "negative-binomial"),
    quote(gam(y ~ s(base, bs = "cr", k = 6) + trt, nb(), d, method = "REML", control = tight)), c(1e-3, 5e-3, 1e-2), "theta"
  ),
  case(
    "gamma, with Pearson's scale and Fisher's information", "hitters.csv", "regression-spline",
    list(y = "Salary", x = list(kind = "natural", column = "Years", df = 3), family = "gamma"),
    quote(glm(Salary ~ splines::ns(Years, 3), Gamma("log"), d, control = glm.control(1e-15, 200))), c(1e-7, 1e-6)
  ),
  case(
    "gamma by REML", "hitters.csv", "additive",
    list(y = "Salary", x = list(smooth("Years", 8), smooth("Hits", 8)), family = "gamma"),
    quote(gam(Salary ~ s(Years, bs = "cr", k = 8) + s(Hits, bs = "cr", k = 8), Gamma("log"), d, method = "REML", control = tight)),
    c(1e-5, 1e-4)
  ),
  case(
    "a gamma smoothing spline", "hitters.csv", "smoothing-spline", list(y = "Salary", x = "Years", family = "gamma"),
    quote(gam(Salary ~ s(Years, bs = "cr", k = length(unique(d$Years))), Gamma("log"), d, method = "REML", control = tight)),
    c(1e-4, 1e-3)
  ),
  case(
    "Tweedie by REML", "epil.csv", "additive", list(y = "y", x = list(smooth("base", 6), "trt"), family = "tweedie"),
    quote(gam(y ~ s(base, bs = "cr", k = 6) + trt, tw(), d, method = "REML", control = tight)), c(1e-3, 1e-2, 1e-2), "power"
  )
)
writeLines(jsonlite::toJSON(cases, digits = 12, auto_unbox = TRUE), "family_answers.json")
