"""Which server, name and key a model setting stands for."""

from dataclasses import dataclass, replace

from pydantic import SecretStr

from config import Settings
from services.core import DaywardError
from services.local_model.server import own_arguments

PROVIDERS = ("openai", "anthropic", "gemini", "openrouter", "deepseek", "mistral")
LOCAL = "local"


@dataclass(frozen=True)
class Endpoint:
    setting: str
    """The model as the owner wrote it."""
    model: str
    base_url: str
    key: SecretStr
    key_name: str
    provider: str | None = None
    """One of PROVIDERS, or None for the owner's own server."""
    is_local: bool = False
    """Our own llama-server, whose address and key are known only once it runs."""
    guided: bool = False
    """It picks a tool, then its arguments, under JSON schemas, instead of calling tools natively."""

    @property
    def is_own_server(self) -> bool:
        return self.provider is None

    @property
    def address_name(self) -> str:
        """The setting that decides where it is reached."""
        return "LLAMA_SERVER_ARGS" if self.is_local else f"{self.provider or 'llm'}_base_url".upper()

    @property
    def context_advice(self) -> str:
        if self.is_local:
            return "raise --ctx-size in LLAMA_SERVER_ARGS"
        if self.is_own_server:
            return "raise OLLAMA_CONTEXT_LENGTH for Ollama, or --ctx-size for llama-server"
        return "/new starts a shorter conversation"


def configured_endpoints(settings: Settings) -> dict[str, Endpoint]:
    """By role: main, fallback, background and vision. Raises DaywardError if one is incomplete."""
    names = {
        "main": settings.llm_model,
        "fallback": settings.llm_fallback_model,
        "background": settings.llm_background_model,
        "vision": settings.llm_vision_model,
    }
    if not settings.llm_model and (settings.llm_base_url or any(names.values())):
        raise DaywardError("LLM_MODEL is not set, though other LLM_ settings are. Name the model to use.")
    if settings.llm_gguf and LOCAL not in names.values():
        raise DaywardError(
            f"LLM_GGUF is set, but LLM_MODEL names {settings.llm_model}. Remove LLM_MODEL to use the file, "
            f"or set LLM_FALLBACK_MODEL or LLM_BACKGROUND_MODEL to {LOCAL} to use both."
        )
    return {role: _endpoint(settings, name, is_main=role == "main") for role, name in names.items() if name}


def _endpoint(settings: Settings, name: str, is_main: bool) -> Endpoint:
    endpoint = _locate(settings, name, is_main)
    way = settings.llm_tool_calls or ("guided" if endpoint.is_local else "native")
    return replace(endpoint, guided=way == "guided" and (is_main or endpoint.is_own_server))


def _locate(settings: Settings, name: str, is_main: bool) -> Endpoint:
    if name == LOCAL and settings.llm_gguf:
        own_arguments(settings)
        return Endpoint(name, name, "", SecretStr("none"), "LLAMA_SERVER_ARGS", is_local=True)
    if name == LOCAL and not settings.llm_base_url:
        raise DaywardError(f"The model {LOCAL} needs LLM_GGUF, the path of its file.")
    provider, _, model = name.partition("/") if "/" in name else ("", "", name)
    key_name = f"{provider or 'openai'}_api_key"
    key = getattr(settings, key_name, None) or (settings.google_api_key if provider == "gemini" else None)
    # Beside a server of one's own, a second model is a hosted one only if that provider's key is set.
    if settings.llm_base_url and (is_main or provider not in PROVIDERS or not key):
        return Endpoint(
            name, name, settings.llm_base_url, settings.llm_api_key or SecretStr("none"), "LLM_API_KEY"
        )
    provider = provider or "openai"
    if provider not in PROVIDERS:
        prefixes = ", ".join(f"{known}/" for known in PROVIDERS)
        raise DaywardError(f"The model {name} needs one of the prefixes {prefixes}, or LLM_BASE_URL.")
    if not key:
        raise DaywardError(f"The model {name} needs {key_name.upper()}, which is not set.")
    base_url = getattr(settings, f"{provider}_base_url")
    return Endpoint(name, model, base_url, key, key_name.upper(), provider)
