# Writes survival_page_answers.json. Run it from this folder.
library(survival)
fit <- coxph(Surv(rfstime, status) ~ nodes + strata(grade), read.csv("gbsg.csv"))
curves <- survfit(fit, data.frame(nodes = 3, grade = 1:3))
risks <- 1 - summary(curves, times = 1000)$surv
writeLines(
  sprintf(
    '{"per_node": %.10f, "concordance": %.10f, "risks_by_1000": [%s]}',
    exp(coef(fit)), fit$concordance[["concordance"]], paste(sprintf("%.10f", risks), collapse = ", ")
  ),
  "survival_page_answers.json"
)
