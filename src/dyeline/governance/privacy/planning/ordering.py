"""Sources before their copies, or a copy would fill again; children before their parents, or a key would dangle."""

from collections.abc import Mapping


def in_order(children: Mapping[int, set[int]], sources: Mapping[int, set[int]]) -> dict[int, list[int]]:
    """Each node with those that it waits for. In a cycle a source gives way before a child does."""
    waiting = {node: (children[node] | sources[node]) - {node} for node in sorted(children)}
    followers: dict[int, list[int]] = {node: [] for node in waiting}
    for node, before in waiting.items():
        for it in before:
            followers[it].append(node)
    ordered: dict[int, list[int]] = {}
    while waiting:
        ready = [node for node, before in waiting.items() if not before]
        for node in ready or [_least_bound(waiting, children)]:
            ordered[node] = sorted(it for it in children[node] | sources[node] if it in ordered)
            del waiting[node]
            for it in followers[node]:
                waiting.get(it, set()).discard(node)
    return ordered


def _least_bound(waiting: Mapping[int, set[int]], children: Mapping[int, set[int]]) -> int:
    """Of the nodes on a cycle: one that merely lies beyond it has no reason to go early."""
    path: dict[int, int] = {}
    node = next(iter(waiting))
    while node not in path:
        path[node] = len(path)
        node = min(waiting[node])
    cycle = list(path)[path[node] :]
    return min(cycle, key=lambda it: (len(waiting[it] & children[it]), len(waiting[it]), it))
