"""Best-subset and stepwise searches."""
