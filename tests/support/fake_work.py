"""Jira, GitLab and Confluence on loopback, written from their documentation.

Pages are small so that every listing has several, and what a service does not know is refused.
"""

import base64
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote, urlencode

from aiohttp import web

from tests.support.loopback import LoopbackServer

TOKEN = "work-token-for-tests"
EMAIL = "owner@example.org"
PAGE_SIZE = 3


def answer(body, status=200, headers=None):
    return web.json_response(body, status=status, headers=headers)


class FakeService(LoopbackServer):
    def __init__(self, time_source):
        super().__init__()
        self._time, self.requests = time_source, []
        self.interfere = lambda request: None
        """May return a response in place of the usual one."""
        self.gateway = None
        """For a scoped Atlassian token, the path under which alone it is accepted."""

    def describe(self):
        return f"Requests: {self.requests[-10:]}"

    def ago(self, **span):
        return datetime.fromtimestamp(self._time(), UTC) - timedelta(**span)

    def limit_rate(self, after, retry_after, times=1):
        """Refuse `times` requests, once `after` more have been answered."""
        first = len(self.requests) + after
        self.interfere = lambda request: (
            answer({"message": "Rate limit exceeded"}, 429, {"Retry-After": str(retry_after)})
            if first < len(self.requests) <= first + times
            else None
        )

    def asked_for(self, pattern):
        return [request for request in self.requests if re.search(pattern, request)]

    async def handle(self, request):
        path = request.raw_path.partition("?")[0]
        self.requests.append(f"{request.method} {path}")
        response = self.interfere(request)
        if self.gateway and path == "/_edge/tenant_info":
            response = answer({"cloudId": self.gateway.rpartition("/")[2]})
        elif self.gateway and not path.startswith(self.gateway):
            response = web.Response(status=401)
        if response is None:
            response = await self.route(request, path.removeprefix(self.gateway or ""), request.query)
        self.notify()
        return response

    def has_basic_login(self, request):
        login = base64.b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
        return request.headers.get("Authorization") == f"Basic {login}"


class FakeJira(FakeService):
    def __init__(self, time_source, cloud=True):
        super().__init__(time_source)
        self.cloud, self.issues, self.moved, self.created = cloud, {}, {}, []
        self.me = {"accountId" if cloud else "name": "me", "displayName": "The Owner"}

    @property
    def settings(self):
        login = {"JIRA_EMAIL": EMAIL if self.cloud else "", "JIRA_API_TOKEN": TOKEN}
        return {"JIRA_URL": self.origin, "JIRA_PROJECTS": "PAY"} | login

    def put(self, key, summary=None, at=None, done=False, mine=False, comments=(), **fields):
        stamp = (at or self.ago()).strftime("%Y-%m-%dT%H:%M:%S.000%z")
        before = self.issues.get(key, {"created": stamp})
        self.issues[key] = {
            "summary": summary or before["summary"],
            "created": before["created"],
            "updated": stamp,
            "status": {
                "name": "Done" if done else "To Do",
                "statusCategory": {"key": "done" if done else "new"},
            },
            "issuetype": {"name": "Bug"},
            "assignee": self.me if mine else None,
            "description": None,
            "comment": {"comments": [{"created": stamp} | comment for comment in comments]},
        } | fields

    async def route(self, request, path, query):
        bearer = request.headers.get("Authorization") == f"Bearer {TOKEN}"
        if not (self.has_basic_login(request) if self.cloud else bearer):
            return answer({"issues": [], "isLast": True}) if "search" in path else web.Response(status=401)
        if path == "/rest/api/2/myself":
            return answer(self.me)
        if path == ("/rest/api/3/search/jql" if self.cloud else "/rest/api/2/search"):
            return self._search(query)
        if path.endswith("/search"):
            return answer({"errorMessages": ["The requested API has been removed."]}, 410)
        if request.method == "POST" and path == f"/rest/api/{3 if self.cloud else 2}/issue":
            return self._create((await request.json())["fields"])
        key = path.removeprefix("/rest/api/2/issue/")
        if (key := self.moved.get(key, key)) in self.issues:
            return answer(self._shown(key, query))
        return answer({"errorMessages": ["Issue does not exist or you do not have permission."]}, 404)

    def _shown(self, key, query):
        wanted = query.get("fields", "").split(",")
        return {"key": key, "fields": {name: self.issues[key].get(name) for name in wanted if name}}

    def _search(self, query):
        for project in re.findall(r'project = "(\w+)"', query["jql"]):
            if project not in ("PAY", "OPS"):
                return answer(
                    {"errorMessages": [f"The value '{project}' does not exist for 'project'."]}, 400
                )
        keys = [key for key in self.issues if self._matches(query["jql"].partition(" ORDER BY")[0], key)]
        start = int(query.get("nextPageToken", "t0")[1:] if self.cloud else query.get("startAt", 0))
        page = {"issues": [self._shown(key, query) for key in keys[start : start + PAGE_SIZE]]}
        if not self.cloud:
            return answer(page | {"startAt": start, "total": len(keys)})
        return answer(
            page | ({"nextPageToken": f"t{start + PAGE_SIZE}"} if keys[start + PAGE_SIZE :] else {})
        )

    def _matches(self, jql, key):
        issue = self.issues[key]
        terms = {
            r'project = "(\w+)"': lambda found: key.startswith(f"{found[1]}-"),
            r"assignee = currentUser\(\)": lambda _: issue["assignee"] == self.me,
            r"statusCategory != Done": lambda _: issue["status"]["name"] != "Done",
            r"updated >= -(\d+)m": lambda found: (
                datetime.fromisoformat(issue["updated"]) >= self.ago(minutes=int(found[1]))
            ),
        }
        for pattern, holds in terms.items():
            jql = re.sub(pattern, lambda found, holds=holds: str(holds(found)), jql)
        assert re.fullmatch(r"(True|False|AND|OR|[() ])+", jql), f"JQL that is not understood: {jql}"
        return eval(jql.replace("AND", "and").replace("OR", "or"))

    def _create(self, fields):
        faults = {
            "project": fields["project"]["key"] not in ("PAY", "OPS"),
            "issuetype": fields["issuetype"]["name"] not in ("Task", "Bug"),
            "summary": "\n" in fields["summary"] or not 0 < len(fields["summary"]) <= 255,
            "description": "description" in fields
            and (isinstance(fields["description"], dict) != self.cloud or "'text': ''" in str(fields)),
        }
        if errors := {name: f"Specify a valid {name}" for name, wrong in faults.items() if wrong}:
            return answer({"errorMessages": [], "errors": errors}, 400)
        self.created.append(fields)
        key = f"{fields['project']['key']}-{100 + len(self.created)}"
        self.put(key, fields["summary"])
        return answer({"id": "1", "key": key}, 201)


class FakeGitLab(FakeService):
    ME = {"id": 1, "username": "owner", "name": "The Owner"}  # noqa: RUF012
    OTHER = {"id": 2, "username": "colleague", "name": "A Colleague"}  # noqa: RUF012

    def __init__(self, time_source):
        super().__init__(time_source)
        self.things = {"merge_requests": {}, "issues": {}, "pipelines": {}}

    @property
    def settings(self):
        return {"GITLAB_URL": self.origin, "GITLAB_TOKEN": TOKEN, "GITLAB_PROJECTS": "shop/api"}

    def put(self, key, title, at=None, **fields):
        project, sign, number = re.split("([!#])", key)
        kind = "merge_requests" if sign == "!" else "issues"
        usual = {"title": title, "state": "opened", "author": self.OTHER, "references": {"full": key}}
        self._keep(kind, project, number, at, usual | {"assignees": [], "reviewers": []} | fields)

    def put_pipeline(self, number, log, at=None, user=ME, status="failed"):
        fields = {"id": number, "status": status, "ref": "main", "user": user, "log": log}
        self._keep("pipelines", "shop/api", str(number), at, fields)

    def _keep(self, kind, project, number, at, fields):
        stamp = (at or self.ago()).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        url = f"{self.origin}/{project}/-/{kind}/{number}"
        self.things[kind][project, number] = {"updated_at": stamp, "web_url": url} | fields

    async def route(self, request, path, query):
        if request.headers.get("PRIVATE-TOKEN") != TOKEN:
            return answer({"message": "401 Unauthorized"}, 401)
        match [unquote(part) for part in path.removeprefix("/api/v4/").split("/")]:
            case ["user"]:
                return answer(self.ME)
            case ["merge_requests" | "issues" as kind]:
                return self._list(kind, None, {"scope": "created_by_me", **query})
            case ["projects", project] if project.lower() == "shop/api":
                return answer({"path_with_namespace": "shop/api"})
            case ["projects", project, kind] if kind in self.things:
                return self._list(kind, project, query)
            case ["projects", project, "jobs", number, "trace"]:
                return web.Response(text=self.things["pipelines"][project, number]["log"])
            case ["projects", project, kind, number, *rest] if (project, number) in self.things.get(kind, ()):
                return self._part(self.things[kind][project, number], rest, query)
        return answer({"message": "404 Not Found"}, 404)

    def _part(self, thing, rest, query):
        if rest == ["notes"]:
            usual = {"author": self.OTHER, "created_at": thing["updated_at"]}
            return self._page([usual | note for note in thing.get("notes", ())], query)
        if rest == ["approvals"]:
            return answer({"approved_by": [{"user": user} for user in thing.get("approved_by", ())]})
        if rest == ["jobs"]:
            jobs = [(0, "lint", True), (thing["id"], "unit tests", False)]
            return self._page(
                [dict(zip(("id", "name", "allow_failure"), job, strict=True)) for job in jobs], query
            )
        return answer(thing)

    def _list(self, kind, project, query):
        tests = {
            "state": lambda thing, state: thing["state"] == state,
            "status": lambda thing, status: thing["status"] == status,
            "reviewer_username": lambda thing, name: (
                name in [each["username"] for each in thing["reviewers"]]
            ),
            "scope": lambda thing, scope: {
                "all": True,
                "assigned_to_me": self.ME in thing["assignees"],
                "created_by_me": thing["author"] == self.ME,
            }[scope],
            "updated_after": lambda thing, time: (
                datetime.fromisoformat(thing["updated_at"]) >= datetime.fromisoformat(time)
            ),
        }
        found = [
            thing
            for (owner, _), thing in self.things[kind].items()
            if project in (None, owner)
            and all(tests[name](thing, query[name]) for name in tests.keys() & query)
        ]
        return self._page(found, query)

    def _page(self, found, query):
        number = int(query.get("page", 1))
        following = str(number + 1) if found[number * PAGE_SIZE :] else ""
        return answer(
            found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], headers={"X-Next-Page": following}
        )


class FakeConfluence(FakeService):
    def __init__(self, time_source):
        super().__init__(time_source)
        self.pages, self.folders, self.restricted = {}, {}, set()

    @property
    def settings(self):
        login = {"CONFLUENCE_EMAIL": EMAIL, "CONFLUENCE_API_TOKEN": TOKEN}
        return {"CONFLUENCE_URL": f"{self.origin}/wiki", "CONFLUENCE_SPACES": "ENG"} | login

    def put(self, key, title, body="", at=None, **fields):
        number = self.pages[key]["version"]["number"] + 1 if key in self.pages else 1
        self.pages[key] = {
            "id": key,
            "title": title,
            "status": "current",
            "spaceId": "9",
            "parentId": None,
            "version": {"number": number, "createdAt": (at or self.ago()).strftime("%Y-%m-%dT%H:%M:%S.000Z")},
            "body": {"storage": {"value": body}},
            "_links": {"webui": f"/spaces/ENG/pages/{key}"},
        } | fields

    async def route(self, request, path, query):
        known = self.has_basic_login(request)
        match path.split("/")[1:]:
            case ["wiki", "rest", "api", "user", "current"]:
                return answer({"type": "known" if known else "anonymous", "displayName": "The Owner"})
            case _ if not known:
                pass
            case ["wiki", "api", "v2", "spaces"]:
                return self._page(
                    [{"id": "9", "key": "ENG"}] * ("ENG" in query["keys"].split(",")), path, query
                )
            case ["wiki", "api", "v2", "spaces", "9"]:
                return answer({"id": "9", "key": "ENG"})
            case ["wiki", "api", "v2", "pages"]:
                found = [page | {"body": {}} for page in self.pages.values() if page["status"] == "current"]
                if query.get("sort") == "-modified-date":
                    found.sort(key=lambda page: page["version"]["createdAt"], reverse=True)
                return self._page(found, path, query)
            case ["wiki", "api", "v2", "pages", key] if key in self.pages:
                return answer(self.pages[key] | ({} if query.get("body-format") else {"body": {}}))
            case ["wiki", "api", "v2", "folders", key] if key in self.folders:
                return answer(self.folders[key])
            case ["wiki", "rest", "api", "content", key, "restriction", "byOperation", "read"]:
                groups = [{"name": "leads"}] * (key in self.restricted)
                return answer({"restrictions": {"user": {"results": []}, "group": {"results": groups}}})
        return answer({"errors": [{"status": 404, "title": "Not Found"}]}, 404)

    def _page(self, found, path, query):
        start = int(query.get("cursor", "c=0")[2:])
        onward = {"next": f"{path}?{urlencode({**query, 'cursor': f'c={start + PAGE_SIZE}'})}"}
        links = onward if found[start + PAGE_SIZE :] else {}
        return answer({"results": found[start : start + PAGE_SIZE], "_links": links})
