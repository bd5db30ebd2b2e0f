"""Prometheus metrics."""

import os
from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from dyeline.governance.policy.cache.counts import COUNTS
from dyeline.model.answers.operations import Status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class _Figures(Collector):
    def __init__(self, status: Status, answered: Mapping[int, int]) -> None:
        self._status = status
        self._answered = answered

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily("dyeline_events", "Distinct events accepted", self._status["events"])
        yield GaugeMetricFamily("dyeline_pending", "Log entries that do not show yet", self._status["pending"])
        yield GaugeMetricFamily("dyeline_rejected", "Rejected events that are listed", self._status["rejected"])
        requests = CounterMetricFamily("dyeline_requests", "Requests that this worker answered", labels=["status"])
        for status, count in sorted(self._answered.items()):
            requests.add_metric([str(status)], count)
        yield requests
        yield GaugeMetricFamily("dyeline_worker", "The process id of this worker", os.getpid())
        yield CounterMetricFamily("dyeline_decisions", "Tables that this worker decided on", COUNTS.decisions)
        yield CounterMetricFamily("dyeline_decisions_evaluated", "Those for which it called Cedar", COUNTS.evaluated)
        yield CounterMetricFamily("dyeline_decision_tables_read", "Tables that it had to read", COUNTS.tables_read)


def metrics_text(status: Status, answered: Mapping[int, int]) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Figures(status, dict(answered)))
    return generate_latest(registry)
