"""What is waiting for somebody: tasks, an event that was rejected, and SQL that cannot be traced in full."""

from dyeline.demo.parts.systems import AIRFLOW, POSTGRES
from dyeline.demo.shapes import Item, Request, Task

_EVENT_WITH_A_LOCAL_DATE = {
    "eventType": "COMPLETE",
    "eventTime": "03/04/2025 02:10",
    "producer": "urn:dyeline:demo",
    "run": {"runId": "0195fa3c-7c00-7000-8000-5d1e0c0ffee0"},
    "job": {"namespace": AIRFLOW.namespace, "name": "export_coupons"},
    "inputs": [{"namespace": POSTGRES, "name": "shop.public.coupons"}],
    "outputs": [{"namespace": "sftp://printer.example:22", "name": "/in/coupons.csv"}],
}
_COPY_OF_UNKNOWN_COLUMNS = "CREATE TABLE shop.archive.old_coupons AS SELECT * FROM shop.public.coupons WHERE expired;\n"

ITEMS: tuple[Item, ...] = (
    Task(
        "Reconcile last month with the ledger",
        "dw.marts.daily_revenue",
        "team:finance",
        comments=("The totals agree to the cent.",),
        state="done",
    ),
    Task(
        "Rebuild refunds every night",
        "dw.core.refunds",
        "team:finance",
        comments=("Nobody reads it, so it is deprecated instead.",),
        state="cancelled",
    ),
    Task("Find an owner for the list of agents", "agents", "team:support", due_in_days=14),
    Task(
        "Decide whether hashed addresses may go to advertisers",
        "dw.marts.ad_audience",
        "team:marketing",
        column="email_hash",
        due_in_days=5,
        description="A hash of an e-mail address is still personal data, and this one inherits `region.eu`.",
    ),
    Task(
        "Mend the load of reviews",
        "dw.raw.app_reviews",
        "team:analytics",
        due_in_days=-1,
        description="`stars` became `rating` at the source, and `load_reviews` has failed since.",
        comments=("The Ratings dashboard is stale until this is done.",),
    ),
    Request("POST", "lineage/batch", [_EVENT_WITH_A_LOCAL_DATE], {"origin": "export_coupons.py"}),
    Request("POST", "ingest", _COPY_OF_UNKNOWN_COLUMNS, {"namespace": POSTGRES, "name": "sql/archive_coupons.sql"}),
)
