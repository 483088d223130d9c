"""A term's simpler models, restated as the fit itself is reported."""

from batten.methods.additive.fit import FittedAdditive
from batten.results.curves import Comparison


def restate(simpler: Comparison, fit: FittedAdditive) -> None:
    """They were fitted with the fit's own weights. So under a noise that weights it their deviance is not the
    textbook's, and under one that does not their AIC is not the noise's. A dispersion alone only scales both."""
    noise, own = fit.noise, fit.chosen.linear.deviance
    if noise is None or not noise.found or simpler.aic is None or simpler.deviance is None:
        return
    change, more = simpler.aic - fit.model.information(fit.chosen.score), simpler.deviance - own
    if not fit.frame.family.has_scale:
        change += more * (fit.unit / noise.scale - 1)
    simpler.aic, simpler.deviance = fit.aic + change, simpler.deviance * fit.unit
    if noise.dependent or noise.spread or noise.survey:
        if abs(own - fit.deviance) > 1e-9 * fit.deviance:
            simpler.deviance = None
        else:
            simpler.aic = None
