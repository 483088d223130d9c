# Writes survival_answers.json, in the form of known_answers.json. Run it in this folder.
suppressMessages({
  library(survival)
  library(splines)
  library(mgcv)
})
tight <- coxph.control(eps = 1e-11, iter.max = 100)
rule <- function(path, value, tol) list(path = path, value = unname(c(value)), tol = tol)
case <- function(name, file, request, call, expect, method = "additive") {
  d <- read.csv(file)
  at <- d[c(3, 40, 99), ]
  fit <- eval(call)
  rules <- expect(fit, at)
  request <- c(request, list(family = "cox", at = as.list(at)))
  list(name = name, data = file, route = paste0("fits/", method), request = request, source = deparse1(call), expect = rules)
}

risks <- function(fit, at, horizon) {
  found <- sapply(1:3, function(i) unlist(summary(survfit(fit, at[i, ], conf.type = "log-log"), horizon)[c("surv", "upper", "lower")]))
  Map(rule, paste0("predictions/risks/0/", c("estimate", "lower", "upper")), asplit(1 - found, 1), 1e-7, USE.NAMES = FALSE)
}
checks <- function(fit) {
  p <- cox.zph(fit)$table[, "p"]
  list(
    rule("terms/*/hazards_check/p_value", I(head(p, -1)), 1e-6), rule("hazards_check/p_value", tail(p, 1), 1e-6),
    rule("concordance", fit$concordance["concordance"], 1e-9), rule("log_likelihood", fit$loglik[2], 1e-10), rule("aic", AIC(fit), 1e-10)
  )
}
slope <- function(fit, term, name) {
  path <- paste0("terms/", term, "/coefficients/0/", c("estimate", "lower"))
  list(rule(path[1], coef(fit)[name], 1e-7), rule(path[2], confint(fit)[name, 1], 1e-7))
}
age <- list(kind = "natural", column = "age", df = 3)
reml <- list(newton = list(conv.tol = 1e-10))

cases <- list(
  case(
    "a Cox model with a spline and a category", "gbsg.csv",
    list(y = "rfstime", status = "status", x = list(age, "nodes", list(kind = "category", column = "grade")), horizons = I(1000)),
    quote(coxph(Surv(rfstime, status) ~ ns(age, 3) + nodes + factor(grade), d, control = tight, model = TRUE)),
    function(fit, at) c(risks(fit, at, 1000), checks(fit), slope(fit, 1, "nodes"))
  ),
  case(
    "strata, late entry, weights, an offset and many ties", "lung.csv",
    list(y = "months", status = "status", event = 2, start = "entry", strata = "sex", weights = "w", offset = "ph.ecog", x = list(age, "inst"), horizons = I(12)),
    quote(coxph(Surv(entry, months, status) ~ ns(age, 3) + inst + strata(sex) + offset(ph.ecog), d, w, robust = FALSE, control = tight, model = TRUE)),
    function(fit, at) c(risks(fit, at, 12), checks(fit), slope(fit, 1, "inst"))
  ),
  case(
    "a Cox regression spline, against a line and against nothing", "gbsg.csv", list(y = "rfstime", status = "status", x = age),
    quote(coxph(Surv(rfstime, status) ~ ns(age, 3), d, control = tight, model = TRUE)),
    function(fit, at) {
      line <- coxph(Surv(rfstime, status) ~ age, read.csv("gbsg.csv"), control = tight)
      list(
        rule("terms/0/nonlinear/p_value", anova(line, fit)[2, 4], 1e-7), rule("terms/0/drop/p_value", summary(fit)$logtest[3], 1e-7),
        rule("terms/0/test/statistic", fit$wald.test, 1e-7), rule("df", 3, 1e-12)
      )
    }, "regression-spline"
  ),
  case(
    "a subject's robust variance, between the sandwich and refits without each", "rats.csv",
    list(y = "time", status = "status", x = list("rx"), noise = list(subject = list(column = "litter"))),
    quote(coxph(Surv(time, status) ~ rx, d, cluster = litter, control = tight)),
    function(fit, at) {
      d <- read.csv("rats.csv")
      moves <- sapply(unique(d$litter), function(one) coef(coxph(Surv(time, status) ~ rx, d[d$litter != one, ])) - coef(fit))
      ends <- sqrt(c(vcov(fit), sum(moves^2)))
      list(slope(fit, 0, "rx")[[1]], rule("terms/0/coefficients/0/se", mean(ends), 0.9 * diff(ends) / sum(ends)))
    }
  ),
  case(
    "the weights of a sample", "lung.csv",
    list(y = "months", status = "status", event = 2, start = "entry", weights = "w", x = list("age", "sex"), noise = list(subject = "none")),
    quote(coxph(Surv(entry, months, status) ~ age + sex, d, w, id = seq_along(w), robust = TRUE, control = tight)),
    function(fit, at) c(slope(fit, 0, "age"), slope(fit, 1, "sex"))
  ),
  case(
    "Cox terms by AIC", "gbsg.csv",
    list(y = "rfstime", status = "status", x = list(age, "meno", "size", "nodes", "er", "pgr"), stepwise = list(select = "aic")),
    quote(step(coxph(Surv(rfstime, status) ~ ns(age, 3) + meno + size + nodes + er + pgr, d, control = tight), trace = 0)),
    function(fit, at) list(rule("aic", AIC(fit), 1e-10), rule("df", length(coef(fit)), 1e-12))
  ),
  case(
    "a smooth and a frailty by REML", "gbsg-untied.csv",
    list(y = "rfstime", status = "status", x = list(list(kind = "smooth", column = "age", k = 8), list(kind = "random", column = "nodes"), "hormon")),
    quote(gam(rfstime ~ s(age, bs = "cr", k = 8) + s(f, bs = "re") + hormon, cox.ph(), transform(d, f = factor(nodes)), status, control = reml)),
    function(fit, at) {
      list(
        rule("df", sum(fit$edf), 1e-3), rule("terms/1/sd", fit$sp[2]^-0.5, 1e-3),
        rule("terms/2/coefficients/0/estimate", coef(fit)["hormon"], 1e-3), rule("terms/2/coefficients/0/se", sqrt(fit$Vp[1, 1]), 1e-3)
      )
    }
  )
)
writeLines(paste0("[\n", paste(sapply(cases, jsonlite::toJSON, auto_unbox = TRUE, digits = 12), collapse = ",\n"), "\n]"), "survival_answers.json")
