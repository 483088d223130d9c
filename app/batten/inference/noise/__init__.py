"""How rows scatter about a fit: the evidence for each part of the noise, and its estimate."""
