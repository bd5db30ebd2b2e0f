"""A browser as the server sees it: cookies, and no token."""

import httpx

from tests.support.api import Api


class Browser(Api):
    def __init__(self, api, url=None):
        """On the same server as `api`, which it may know by another address."""
        super().__init__(
            httpx.Client(base_url=url or api.http.base_url, transport=api.http._transport, trust_env=False)
        )

    def sign_in(self, **credentials):
        self.headers = {"X-CSRF-Token": self.call("POST", "session", credentials)["csrf"]}
        return self

    def follow(self, link):
        return self.sign_in(link=link.partition("/sign-in#link=")[2])

    @property
    def viewer(self):
        state = self.get("session")
        self.headers = {"X-CSRF-Token": state["csrf"] or ""}
        return state["viewer"]
