"""Rewrites a query so that it sees only what its user may.

Each read of a table becomes a subquery that offers the columns which were judged, masked, and no others. So a name
that is resolved wrongly here makes the engine fail, and never reveals a value.
"""
