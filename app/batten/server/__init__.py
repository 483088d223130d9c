"""What runs requests for callers: HTTP, the queue, the data directory and a cluster."""
