"""The web for tests: scripted search results, and a site on loopback that every name leads to."""

from ipaddress import ip_address

from aiohttp import web

from tests.support.loopback import LoopbackServer

OURS = [ip_address("127.0.0.1")]


class FakeWeb(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.routes = {}  # by path: HTML, or an aiohttp handler
        self.visits = []  # (Host header, path with query)
        self.hits = []  # as ddgs gives them
        self.searches = []  # (kind, query, options)

    def url(self, path, host="site.test"):
        return f"http://{host}:{self.port}{path}"

    def attach(self, app):
        app.pages.__init__(self.resolve, OURS.__eq__)
        app.search_engines.__init__(self.search)

    async def resolve(self, host):
        return OURS

    async def search(self, *question):
        self.searches.append(question)
        return self.hits

    def describe(self):
        return f"The site was asked for: {self.visits}."

    async def handle(self, request):
        self.visits.append((request.host, request.path_qs))
        route = self.routes.get(request.path)
        if callable(route):
            return await route(request)
        return web.Response(text=route or "", status=404 if route is None else 200, content_type="text/html")
