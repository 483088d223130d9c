# Writes kaplan_meier_answers.json. Run it in this folder.
library(survival)

answer <- function(data, outcome, by, w, test, marks) {
  fit <- survfit(outcome ~ data[[by]], weights = w, id = seq_along(w), robust = any(w %% 1 > 0), conf.type = "log-log")
  at <- summary(fit, times = marks, extend = TRUE)
  medians <- summary(fit)$table[, c("median", "0.95LCL", "0.95UCL")]
  list(
    times = marks, estimate = at$surv, lower = at$lower, upper = at$upper, at_risk = at$n.risk,
    medians = c(t(medians)), statistic = c(test)
  )
}

gbsg <- read.csv("gbsg.csv")
outcome <- Surv(gbsg$rfstime, gbsg$status)
marks <- seq(500, 2000, 500)
counts <- 1 + gbsg$age %% 3
copies <- rep(seq_along(counts), counts)
shares <- gbsg$size / 16
heart <- read.csv("transplants.csv")
late <- Surv(heart$start, heart$stop, heart$event)
heart$id <- cumsum(heart$start == 0)
heart_shares <- 1 + seq_len(nrow(heart)) %% 4 / 4
sandwich <- function(outcome, x, w, id = seq_along(w)) {
  coxph(outcome ~ factor(x), weights = w, cluster = id, ties = "breslow")$rscore
}

answers <- list(
  plain = answer(gbsg, outcome, "grade", counts^0, survdiff(outcome ~ gbsg$grade)$chisq, marks),
  counts = answer(gbsg, outcome, "grade", counts, survdiff(outcome[copies] ~ gbsg$grade[copies])$chisq, marks),
  shares = answer(gbsg, outcome, "grade", shares, sandwich(outcome, gbsg$grade, shares), marks),
  # The exact partial likelihood's score test is the log-rank test.
  late = answer(heart, late, "surgery", heart_shares^0, coxph(late ~ heart$surgery, ties = "exact")$score, 500),
  late_shares = answer(heart, late, "surgery", heart_shares, sandwich(late, heart$surgery, heart_shares, heart$id), 500)
)
jsonlite::write_json(answers, "kaplan_meier_answers.json", digits = 12, na = "null")
