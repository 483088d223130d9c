"""Figures for Prometheus."""

from fastapi import Response
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from batten.server.service.queue import Queue

_BUCKETS = 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 25, 100


class Metrics:
    def __init__(self, queue: Queue, serving: Queue) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "batten_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "batten_request_seconds", "Time to answer.", ["method", "route"], buckets=_BUCKETS, registry=registry
        )
        for name, meaning, read in (
            ("running", "Fits and uploads under way.", lambda: len(queue.running)),
            ("waiting", "Fits and uploads in the queue.", lambda: len(queue.waiting)),
            ("memory_bytes", "The estimated memory of those under way.", lambda: sum(w.memory for w in queue.running)),
        ):
            Gauge(f"batten_work_{name}", meaning, registry=registry).set_function(read)
        for name, meaning, read in (
            ("running", "Predictions and exports under way.", lambda: len(serving.running)),
            ("waiting", "Predictions and exports in their queue.", lambda: len(serving.waiting)),
        ):
            Gauge(f"batten_predictions_{name}", meaning, registry=registry).set_function(read)

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)

    def read_metrics(self) -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
