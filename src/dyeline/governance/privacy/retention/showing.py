"""Rules and runs, as one viewer may see them."""

from dyeline.governance.privacy.retention.rules import Rule
from dyeline.governance.privacy.retention.runs import Result, Run, results_of, runs_of
from dyeline.governance.privacy.sight import cards_by_id
from dyeline.graph.queries.catalog import Catalog
from dyeline.model.answers.catalog import AssetCard
from dyeline.model.answers.retention import RetentionResult, RetentionRule, RetentionRun, RetentionRunCard
from dyeline.model.times import format_bound, format_time
from dyeline.store.database import Transaction

_WITHHELD = "the reason is withheld, since it may name an asset that you may not see"


def shown_rule(tx: Transaction, catalog: Catalog, rule: Rule) -> RetentionRule:
    terms, last = rule.terms, next((it for it in runs_of(tx, rule.name) if not it.is_dry), None)
    return {
        "name": rule.name,
        "tag": terms.tag,
        "asset": cards_by_id(catalog, [terms.asset]).get(terms.asset) if terms.asset else None,
        "action": terms.action,
        "after_days": terms.after_days,
        "time_column": terms.time_column,
        "columns": list(terms.columns),
        "every_hours": rule.every_hours,
        "force_purge": terms.force_purge,
        "enabled": rule.is_enabled,
        "summary": terms.in_words(),
        "set_by": rule.set_by,
        "set_at": format_time(rule.set_at),
        "next_run_at": format_bound(rule.due_at),
        "last_run": run_card(last) if last else None,
    }


def run_card(run: Run) -> RetentionRunCard:
    return {
        "id": run.id,
        "rule": run.rule,
        "dry_run": run.is_dry,
        "started_by": run.started_by,
        "started_at": format_time(run.started_at),
        "finished_at": format_bound(run.finished_at),
        "cutoff": format_time(run.cutoff),
        "outcome": run.outcome,
    }


def shown_run(tx: Transaction, catalog: Catalog, run: Run) -> RetentionRun:
    results = results_of(tx, run)
    cards = cards_by_id(catalog, {asset for it in results for asset in (it.asset, *it.related)})
    shown = [_shown_result(it, cards) for it in results if it.asset in cards]
    return {**run_card(run), "datasets": shown, "hidden": len(shown) < len(results)}


def _shown_result(result: Result, cards: dict[str, AssetCard]) -> RetentionResult:
    return {
        "asset": cards[result.asset],
        "state": result.state,
        "rows": result.rows,
        "spared": result.spared,
        "columns": list(result.columns),
        "reason": result.reason and (result.reason if cards.keys() >= set(result.related) else _WITHHELD),
        "until": format_bound(result.until),
        "examined": list(result.examined),
        "unexamined": list(result.unexamined),
    }
