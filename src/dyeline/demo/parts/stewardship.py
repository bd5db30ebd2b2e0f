"""What the stewards have said, and the query log that shows who else reads the shop's database."""

from dyeline.demo.parts.systems import POSTGRES
from dyeline.demo.shapes import Item, Request

_TWO_DAYS = 2 * 86_400
_TEAMS = {"accounts": "Accounts", "analytics": "Analytics", "catalog": "Catalog", "finance": "Finance"}
_DOMAINS = {
    "Customers": ("Who buys from us.", ("shop.public.users", "dw.core.customers", "dw.marts.mailing_list")),
    "Sales": ("What they buy, and for how much.", ("dw.core.orders", "dw.marts.daily_revenue", "Revenue")),
}
# Each with the assets that it is linked to, and the column if it is one.
_TERMS: tuple[tuple[dict[str, object], dict[str, str | None]], ...] = (
    (
        {"name": "Order value", "parent": "Revenue", "definition": "What one order paid, at that day's exchange rate."},
        {"dw.core.orders": "amount_eur"},
    ),
    (
        {"name": "Audience", "definition": "People whom we may address.", "owners": ["team:marketing"]},
        {"dw.marts.ad_audience": None},
    ),
    (
        {"name": "Subscriber", "parent": "Audience", "definition": "Asked for the newsletter, and has **not** left."},
        {"dw.marts.mailing_list": None},
    ),
    (
        {"name": "Churn risk", "definition": "The chance of no order in the next 90 days.", "synonyms": ["Attrition"]},
        {"churn": "risk"},
    ),
)
_STATEMENTS = """rolname,datname,queryid,calls,query
crm_sync,shop,101,1440,"SELECT id, email, full_name FROM public.users WHERE created_at > $1"
fraud_report,shop,102,31,"SELECT u.country, sum(p.amount) FROM public.purchases p JOIN public.users u
ON u.id = p.user_id GROUP BY u.country"
"""

ITEMS: tuple[Item, ...] = (
    *(
        Request("PUT", f"owners/team:{team}", {"name": name, "email": f"{team}@shop.example"})
        for team, name in _TEAMS.items()
    ),
    *(Request("PUT", f"domains/{domain}", {"description": about}) for domain, (about, _) in _DOMAINS.items()),
    *(
        Request("PATCH", f"assets/{{{name}}}", {"domain": domain})
        for domain, (_, names) in _DOMAINS.items()
        for name in names
    ),
    *(
        Request("PATCH", f"assets/{{{name}}}", {"fresh_within": _TWO_DAYS})
        for name in ("dw.core.customers", "dw.core.orders", "dw.marts.daily_revenue", "dw.raw.app_reviews")
    ),
    Request("PUT", "assets/{dw.core.orders}/certification", {"note": "Reconciled with the ledger each month."}),
    Request("PUT", "assets/{dw.marts.daily_revenue}/certification", {"note": "The figure that the board sees."}),
    Request("PUT", "assets/{dw.core.refunds}/deprecation", {"note": "Filled once by a backfill, and never since."}),
    Request("POST", "glossary", {"name": "Revenue", "definition": "Paid orders in euros.", "synonyms": ["Turnover"]}),
    Request("PUT", "assets/{dw.marts.daily_revenue}/terms/Revenue", parameters={"column": "revenue_eur"}),
    *(Request("POST", "glossary", term) for term, _ in _TERMS),
    *(
        Request("PUT", f"assets/{{{name}}}/terms/{term['name']}", parameters={"column": column} if column else {})
        for term, links in _TERMS
        for name, column in links.items()
    ),
    Request("PUT", "assets/{shop.public.users}/tags/region.eu", parameters={"column": "email"}),
    Request("POST", "ingest", _STATEMENTS, {"namespace": POSTGRES, "name": "pg_stat_statements.csv"}),
)
