"""Asks the owner's own model server how many tokens its context holds."""

from contextlib import suppress

from assistant.models.providers import Endpoint
from services.core import Unavailable
from services.core.http import Client, http_client, reaching

ASKING_SECONDS, LOADING_SECONDS = 2, 120
OLLAMA_DEFAULT = 4096


async def context_tokens(endpoint: Endpoint) -> int | None:
    """None for a hosted model, and for a server that is down or is neither llama.cpp nor Ollama."""
    if not endpoint.is_own_server or not endpoint.base_url:
        return None
    root = endpoint.base_url.removesuffix("/v1")
    headers = {"Authorization": f"Bearer {endpoint.key.get_secret_value()}"}
    async with http_client(ASKING_SECONDS, headers=headers) as client:
        for ask in (_ask_llama_cpp, _ask_ollama):
            with suppress(Unavailable, ValueError, LookupError, TypeError), reaching("The model server"):
                client.base_url = root
                return await ask(client, endpoint.model) or None
    return None


async def _ask_llama_cpp(client: Client, model: str) -> int:
    props = (await client.get("/props", params={"model": model})).json()
    return int(props["default_generation_settings"]["n_ctx"])


async def _ask_ollama(client: Client, model: str) -> int:
    """Ollama reports the size only for a loaded model, and an empty request loads it."""
    for is_loaded in (False, True):
        for loaded in (await client.get("/api/ps")).json()["models"]:
            if loaded["name"].lower() in (model.lower(), f"{model.lower()}:latest"):
                return int(loaded.get("context_length", OLLAMA_DEFAULT))
        if not is_loaded:
            await client.post("/api/generate", json={"model": model}, timeout=LOADING_SECONDS)
    return OLLAMA_DEFAULT
