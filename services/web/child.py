"""Work for a child process: its libraries are large, and only a process can be stopped at a time limit."""

from typing import Any

from services.core import Unavailable

ANSWERS = (200, 404)
"""Short of a server's fault, all else is a refusal: DuckDuckGo's is 202, and others redirect to a puzzle."""


def ask_engines(kind: str, query: str, options: dict[str, Any]) -> list[dict[str, Any]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException
    from ddgs.http_client import HttpClient

    # ddgs reports a refusal as "No results found", so the statuses are noted on their way to it.
    statuses, send = [], HttpClient.request

    def send_and_note(*arguments: Any, **keywords: Any) -> Any:
        response = send(*arguments, **keywords)
        statuses.append(response.status_code)
        return response

    HttpClient.request = send_and_note  # type: ignore[method-assign]
    try:
        return list(getattr(DDGS(), kind)(query, **options))
    except DDGSException as error:
        if refused := sum(status < 500 and status not in ANSWERS for status in statuses):
            raise Unavailable(
                f"Search is blocked: {refused} of {len(statuses)} requests were refused. Try again later."
            ) from None
        if str(error) == "No results found." and all(status < 500 for status in statuses):
            return []
        raise Unavailable("The search engines do not answer. Try again in a minute.") from None


def read_html(data: bytes, charset: str | None, url: str) -> str:
    """The page's title and main text as Markdown, after the prices that it declares for machines."""
    import trafilatura

    page = trafilatura.load_html(data.decode(charset, "replace") if charset else data)
    if page is None:
        return ""
    title = " ".join((page.findtext(".//title") or "").split())
    # Shops show prices outside the main text, or only through scripts.
    blocks = page.xpath("//script[@type='application/ld+json']/text()")
    offers = [" ".join(block.split())[:2000] for block in blocks if "priceCurrency" in block]
    text = trafilatura.extract(page, url=url, output_format="markdown", include_links=True)
    parts = [*offers[:1], text or trafilatura.html2txt(page)]
    return "\n\n".join(filter(None, [title, *parts])) if any(parts) else ""
