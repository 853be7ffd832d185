import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, in_loop, open_app, print_json, progress
from bot.cli.table import cli
from services.core import Unavailable

if TYPE_CHECKING:
    from services.search.results import SearchResults


@cli.command("index")
@in_loop
async def index(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Start from nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring the search index up to date."""
    from services.core.tasks import spawn

    index = open_app().index
    if index.model:
        spawn(index.model.warm_up())  # On another core, while the words are indexed.
    tally = await index.audit(rebuild=rebuild)
    _warn(tally.deferred)
    embedded = await index.embed(progress, hurry=True)
    if as_json:
        print_json(vars(tally) | {"deferred": len(tally.deferred), "embedded": embedded})
    else:
        typer.echo(f"Documents: {tally}. Passages embedded: {embedded}.")
    if tally.deferred and not (tally.processed or tally.skipped):
        raise typer.Exit(1)


@cli.command("search")
@in_loop
async def search(
    query: Annotated[
        list[str] | None, typer.Argument(help="Without it, each line of standard input is a query.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="The most results for a query.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search your notes, facts and chats. Add show:all, show:newest or show:oldest for lines by date."""
    index = open_app().index
    _warn((await index.refresh()).deferred)
    looked = time.monotonic()
    try:
        await index.embed(progress, hurry=True)
    except Unavailable as error:
        progress(str(error))
    for line in [" ".join(query)] if query else sys.stdin:
        # A run of queries looks at the vault every five seconds.
        index.watched = time.monotonic() - looked < 5
        asked = line.strip().lstrip("\ufeff")
        _show(asked, await index.look_up(asked, limit), as_json)
        looked = looked if index.watched else time.monotonic()


def _warn(deferred: list[str]) -> None:
    if deferred:
        progress(f"Left for later: {len(deferred)}. {deferred[0]}")


def _show(query: str, found: "SearchResults", as_json: bool) -> None:
    hits = found.hits
    if as_json:
        results = [
            {"path": hit.path or hit.key, "kind": hit.kind, "text": hit.text, "score": round(hit.score, 4)}
            for hit in hits
        ]
        print_json({"query": query, "results": results, "more": found.more_than(hits)})
        return
    for hit in hits:
        typer.secho(hit.path or f"{hit.kind}, {hit.day or hit.key}", bold=True)
        typer.echo(f"{hit.text}\n")
    typer.echo(found.footer(hits) if hits else "Nothing was found.")
