"""Starts a DAG through Airflow's REST API: /api/v2 of Airflow 3, or /api/v1 of Airflow 2."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote, unquote, urlsplit

import httpx

from dyeline.model.errors import BadInputError

_TIMEOUT_SECONDS = 15
_VERSIONS = ("/api/v1", "/api/v2")


class Airflow:
    """The URL may hold a user and password, so no error quotes it."""

    def __init__(self, url: str, token: str | None = None) -> None:
        try:
            parts = urlsplit(url)
            address = httpx.URL(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
        except (ValueError, httpx.InvalidURL):
            address = httpx.URL()
        self._api = str(address).rstrip("/")
        if address.scheme not in ("http", "https") or not address.host or not self._api.endswith(_VERSIONS):
            hint = "write it like https://user:password@host/api/v2, or with /api/v1 for Airflow 2"
            raise BadInputError("url is not that of Airflow's API", hint=hint, field="url")
        self._login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        self._token = token
        self._is_third = self._api.endswith("/api/v2")

    def trigger(self, dag_ids: Sequence[str], run_id: str, conf: Mapping[str, str]) -> str | None:
        """Starts the first of these DAGs that exists. Returns why it could not, or None."""
        body = {"dag_run_id": run_id, "conf": dict(conf), **({"logical_date": None} if self._is_third else {})}
        try:
            with httpx.Client(timeout=_TIMEOUT_SECONDS) as http:
                self._sign_in(http)
                for dag_id in dag_ids:
                    response = http.post(f"{self._api}/dags/{quote(dag_id, safe='')}/dagRuns", json=body)
                    if response.status_code != 404:
                        # 409: an earlier delivery arrived after all.
                        is_started = response.is_success or response.status_code == 409
                        return None if is_started else f"Airflow answered {response.status_code}"
        except httpx.HTTPStatusError as error:
            return f"Airflow answered {error.response.status_code} to the login"
        except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
            return f"Airflow could not be reached ({type(error).__name__})"
        return "Airflow does not have the DAG"

    def _sign_in(self, http: httpx.Client) -> None:
        token = self._token
        if token is None and self._login and self._is_third:
            login = dict(zip(("username", "password"), self._login, strict=True))
            response = http.post(f"{self._api.removesuffix('/api/v2')}/auth/token", json=login)
            token = response.raise_for_status().json()["access_token"]
        if token:
            http.headers["Authorization"] = f"Bearer {token}"
        elif self._login:
            http.auth = self._login
