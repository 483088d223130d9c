# Writes summary_answers.json: Rscript summary_answers.R, in this folder.
births <- read.csv("birthwt.csv")
lung <- read.csv("lung.csv")
rows <- function(table) paste0("[", paste(apply(table, 1, function(row) {
  paste0("[", paste(sprintf("%.12g", row), collapse = ", "), "]")
}), collapse = ",\n    "), "]")
exact <- glm.control(epsilon = 1e-14)
classes <- summary(nnet::multinom(race ~ age * smoke, births, trace = FALSE, reltol = 1e-16, maxit = 1000))
grades <- MASS::polr(factor(ftv) ~ age * smoke, births, Hess = TRUE, control = list(reltol = 1e-16, ndeps = rep(1e-5, 8)))
found <- list(
  gaussian = coef(summary(lm(bwt ~ age * race, births))),
  binomial = coef(summary(glm(low ~ lwt * age, binomial, births, control = exact))),
  cox = coef(summary(survival::coxph(survival::Surv(time, status) ~ age * sex, lung)))[, -2],
  multinomial = cbind(c(t(classes$coefficients)), c(t(classes$standard.errors))),
  ordinal = coef(summary(grades))[, 1:2]
)
writeLines(c("{", paste0('  "', names(found), '": ', sapply(found, rows), collapse = ",\n"), "}"), "summary_answers.json")
