"""The step between a curve's fit and its answers: finding the noise, and fitting and judging the curve under it."""
