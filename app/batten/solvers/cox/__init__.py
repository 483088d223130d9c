"""The partial likelihood on a design: its fits, its checks and its baseline."""
