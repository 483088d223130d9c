# Writes term_answers.json: Rscript term_answers.R > term_answers.json
suppressMessages(library(mgcv))
exact <- gam.control(epsilon = 1e-10, newton = list(conv.tol = 1e-9))
reml <- function(formula, data, ...) gam(formula, data = data, method = "REML", control = exact, ...)
answers <- function(fit, at, ...) {
  found <- predict(fit, at, se.fit = TRUE, ...)
  list(link = found$fit, se = found$se.fit, df = if (is.null(fit$edf)) fit$rank else sum(fit$edf))
}
out <- list()

girls <- read.csv("menarche.csv")
girls$w <- rep(1:3, length.out = nrow(girls))
ages <- data.frame(Age = c(11, 14))
line <- glm(cbind(Menarche, Total - Menarche) ~ Age, binomial, girls, epsilon = 1e-13)
out$trials <- c(answers(line, ages), aic = AIC(line))
out$weighted_trials <- answers(update(line, weights = w), ages)

air <- read.csv("airquality.csv")
air$Half <- factor(ifelse(air$Month < 7, "early", "late"))
days <- data.frame(Day = c(4, 31.5, 4), Half = c("early", "late", "late"))
month <- list(Day = c(1, 32))
out$cyclic <- answers(reml(Temp ~ s(Day, bs = "cc", k = 8), air, knots = month), days)
out$cyclic_by <- answers(reml(Temp ~ Half + s(Day, bs = "cc", k = 8, by = Half), air, knots = month), days)

chicks <- transform(read.csv("chicks.csv"), Diet = factor(Diet), Chick = factor(Chick))
at <- data.frame(Time = c(3, 10), Diet = c("1", "3"), Chick = c("2", "35"))
fit <- reml(weight ~ s(Time, bs = "cr", k = 6) + Diet + s(Chick, bs = "re") + s(Chick, Time, bs = "re"), chicks)
invisible(capture.output(spreads <- gam.vcomp(fit)))
out$chicks <- c(answers(fit, at), list(sd = (if (is.list(spreads)) spreads$vc else spreads)[2:3, 1]))
out$population <- answers(fit, at, exclude = c("s(Chick)", "s(Chick,Time)"))
fit <- nlme::lme(weight ~ Time + Diet, random = ~ 1 | Chick, chicks)
without <- nlme::gls(weight ~ Time + Diet, chicks)
out$diet <- list(
  test = unlist(anova(fit, type = "marginal")["Diet", c("F-value", "p-value")]),
  ratio = 2 * (logLik(fit) - logLik(without)),
  effects = sort(nlme::ranef(fit)[[1]])
)

seizures <- transform(read.csv("epil.csv"), subject = factor(subject))
fit <- reml(y ~ log(base) + trt + s(subject, bs = "re"), seizures, family = poisson)
at <- data.frame(base = c(10, 60), trt = "placebo", subject = c("3", "25"))
out$seizures <- c(answers(fit, at), list(sd = 1 / sqrt(fit$sp)))

numbers <- function(x) paste0("[", paste(sprintf("%.12g", x), collapse = ", "), "]")
object <- function(values, parting) paste0("{", paste0('"', names(values), '": ', values, collapse = parting), "}")
cat(object(sapply(out, function(one) object(sapply(one, numbers), ", ")), ",\n"), "\n", sep = "")
