"""`dyeline trino`."""

from typing import Annotated, Any
from urllib.parse import urlencode

import typer

from dyeline.cli.session import session_of
from dyeline.model.errors import BadInputError

app = typer.Typer()
trino = typer.Typer(help="Enforce policy in Trino.", no_args_is_help=True)
app.add_typer(trino, name="trino")

_OPA_ROUTES = {
    "uri": "allow",
    "batched-uri": "batch",
    "row-filters-uri": "row-filters",
    "column-masking-uri": "mask",
    "batch-column-masking-uri": "masks",
}


@trino.command()
def config(
    context: typer.Context,
    namespace: Annotated[str, typer.Argument(help="Where this Trino's tables are in the catalog: trino://lake:8080.")],
    exempt: Annotated[list[str] | None, typer.Option(help="A service user to whom no policy applies.")] = None,
    opa: Annotated[bool, typer.Option("--opa", help="For the OPA plug-in, not for file rules.")] = False,
    address: Annotated[str | None, typer.Option(help="Where Trino reaches Dyeline; by default, its own.")] = None,
    refresh: Annotated[int, typer.Option(min=1, help="For how many seconds Trino keeps file rules.")] = 10,
) -> None:
    """Make secrets for a Trino, and print its properties files. --exempt may be repeated."""
    session = session_of(context)
    settings = session.settings()
    base = (address or settings.url or settings.own_url).rstrip("/")
    if not base.startswith(("http://", "https://")):
        raise BadInputError("--address must start with http:// or https://", field="address")
    if not namespace.strip() or not all(map(str.strip, exempt or ())):
        raise BadInputError("neither the namespace nor an exempt user can be blank")
    query = urlencode({"namespace": namespace, "exempt": exempt or []}, doseq=True, safe=":/")

    def secret(path: str, **body: object) -> Any:
        return session.server.request("POST", path, json=body)["token"]

    with_token = f"{query}&token={secret('trino/passes', name='trino')}"
    if opa:
        routes = {f"opa.policy.{key}": f"{base}/trino/opa/{route}?{with_token}" for key, route in _OPA_ROUTES.items()}
        files = {"access-control.properties": {"access-control.name": "opa", **routes}}
    else:
        for_listener = secret("tokens", name="trino listener", scopes=["ingest", "decide"])
        files = {
            "access-control.properties": {
                "access-control.name": "file",
                "security.config-file": f"{base}/trino/rules?{with_token}",
                "security.refresh-period": f"{refresh}s",
            },
            "event-listener.properties": _listener(base, query, for_listener),
        }
    session.show(files, _print_files)


def _listener(base: str, query: str, token: str) -> dict[str, str]:
    return {
        "event-listener.name": "http",
        "http-event-listener.log-completed": "true",
        "http-event-listener.connect-ingest-uri": f"{base}/api/v1/trino/events?{query}&audit=true",
        "http-event-listener.connect-http-headers": f"Authorization:Bearer {token}",
        "http-event-listener.connect-retry-count": "3",
    }


def _print_files(files: dict[str, dict[str, str]]) -> None:
    sections = ([f"# etc/{name}", *(f"{key}={value}" for key, value in it.items())] for name, it in files.items())
    print("\n\n".join(map("\n".join, sections)))
