"""Signing in to Jira and Confluence, with any of Atlassian's kinds of token."""

from typing import Any
from urllib.parse import urljoin, urlsplit

from services.core import DaywardError, Unavailable
from services.core.http import reaching
from services.work.api import Api

GATEWAY = "https://api.atlassian.com"


def atlassian_login(email: str | None, token: str) -> dict[str, Any]:
    return {"auth": (email, token)} if email else {"headers": {"Authorization": f"Bearer {token}"}}


class AtlassianApi(Api):
    async def _sign_in(self) -> dict[str, Any]:
        """A token with scopes looks like any other, but works only at the gateway."""
        try:
            return await self.who_am_i()
        except DaywardError as error:
            if isinstance(error, Unavailable) or not (cloud_id := await self._cloud_id()):
                raise
        self._gateway = f"{GATEWAY}/ex/{self.name.lower()}/{cloud_id}{urlsplit(self.root).path}"
        return await self.who_am_i()

    async def _cloud_id(self) -> str | None:
        """None for a server of the owner's own, whose token must not go to Atlassian."""
        with reaching(self.name):
            response = await self._client.get(urljoin(self.root, "/_edge/tenant_info"))
        try:
            return str(response.json()["cloudId"])
        except (ValueError, LookupError, TypeError):
            return None
