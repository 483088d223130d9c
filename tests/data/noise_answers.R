# Writes noise_answers.json, nile.csv, orthodont.csv and quine.csv. Run it in this folder.
library(nlme)
library(mgcv)
library(splines)
nile <- data.frame(year = 1871:1970, flow = c(Nile))[-c(11:13, 40, 62, 63, 90), ]
orthodont <- as.data.frame(Orthodont)
write.csv(nile, "nile.csv", row.names = FALSE)
write.csv(orthodont, "orthodont.csv", row.names = FALSE)
write.csv(MASS::quine, "quine.csv", row.names = FALSE)

years <- data.frame(year = c(1880, 1920, 1965))
drift <- gls(flow ~ poly(year, 2), nile, corAR1(form = ~year))
design <- cbind(1, predict(poly(nile$year, 2), years$year))
smooth <- gamm(flow ~ s(year, bs = "cr", k = 20), data = nile, correlation = corAR1(form = ~year), method = "REML")
rho <- function(fit) coef(fit$modelStruct$corStruct, unconstrained = FALSE)[[1]]
growth <- lme(distance ~ age + Sex, orthodont, ~ 1 | Subject)
variances <- as.numeric(VarCorr(growth)[, "Variance"])
absent <- glm(Days ~ Eth + Age, quasipoisson, MASS::quine, control = list(epsilon = 1e-12))
pupils <- predict(absent, data.frame(Eth = c("A", "N"), Age = c("F0", "F2")), se.fit = TRUE)

jsonlite::write_json(list(
  gls = list(rho = rho(drift), mean = c(predict(drift, years)), se = sqrt(rowSums(design %*% vcov(drift) * design))),
  gamm = list(rho = rho(smooth$lme), mean = c(predict(smooth$gam, years)), df = sum(smooth$gam$edf)),
  lme = list(share = variances[1] / sum(variances), sigma = sqrt(sum(variances)), slope = fixef(growth)[["age"]]),
  quasi = list(
    dispersion = summary(absent)$dispersion, link = c(pupils$fit), se = c(pupils$se.fit),
    p_value = anova(update(absent, ~Eth), absent, test = "F")[2, "Pr(>F)"]
  )
), "noise_answers.json", digits = NA, auto_unbox = TRUE)
