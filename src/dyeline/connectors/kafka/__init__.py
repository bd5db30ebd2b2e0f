"""Scans a Kafka cluster, whose datasets are its topics."""

from dyeline.connectors.kafka.connector import Kafka

__all__ = ["Kafka"]
