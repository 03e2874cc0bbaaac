"""A stand-in for GitHub on loopback, which serves REST and GraphQL from the repositories that a test puts in it.

    from tests.github_server import github  # the fixture; it points GITHUB_API_URL here

    def test_it(github):
        repo = github.add("acme/tool", {"CONTRIBUTING.md": "Be kind."})
        repo.issue(1, "It crashes", comments=[comment("Me too")])
        repo.pull(2, "Stop the crash", body="Fixes #1", author="ann", state="merged")

Set GH_TOKEN to `TOKEN` to be served GraphQL. tests/scout/test_github_schemas.py holds the answers to GitHub's schemas.
"""

import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pytest

from tests import github_shapes as shapes

TOKEN = "loopback-token"
WHEN = "2026-06-01T12:00:00Z"
NOT_FOUND = (404, {}, {"message": "Not Found"})


def comment(body, author="visitor", association="NONE", created_at=WHEN):
    return {"body": body, "author": author, "association": association, "created_at": created_at}


@dataclass
class Repo:
    name: str
    id: int
    files: dict
    facts: dict
    """Fields of the REST answer, such as `archived`."""
    items: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    """The description of each label that has one."""
    commits: list = field(default_factory=list)
    """Each is `{"sha", "date", "patches": {path: patch}}`."""

    def issue(self, number, title, body="It fails, as the title says, each time that I run it.", **facts):
        defaults = {"state": "open", "labels": [], "assignees": [], "comments": [], "updated_at": WHEN, "pull": False}
        self.items[number] = comment(body) | defaults | {"number": number, "title": title, "repo": self} | facts
        return self.items[number]

    def pull(self, number, title, body="", **facts):
        """`state` is open, closed or merged. `closes` lists the issues linked in the sidebar."""
        return self.issue(number, title, body, **{"pull": True, "base": "main", "closes": []} | facts)

    def select(self, states, pull=None):
        chosen = [item for item in self.items.values() if item["state"] in states and pull in (None, item["pull"])]
        return sorted(chosen, key=lambda item: item["updated_at"], reverse=True)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: dict | None
    answer: tuple = ()


class GitHubServer:
    def __init__(self):
        self.repos = {}
        self.renamed = {}
        """Old name to present name."""
        self.requests = []
        self.page_size = 100
        self.unknown_fields = []
        """GraphQL fields that this server is too old for."""
        self.ip_allow_lists = []
        """The owners that refuse a token from this address."""
        self._script = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def add(self, name, files=None, **facts):
        self.repos[name.lower()] = Repo(name, len(self.repos) + 1, dict(files or {}), facts)
        return self.repos[name.lower()]

    def script(self, pattern, status, body=None, headers=None, times=1):
        """Give this answer to the next `times` requests whose path and query match the pattern."""
        self._script += [(pattern, (status, headers or {}, {"message": "Scripted"} if body is None else body))] * times

    def answer(self, request):
        for step in self._script:
            if re.search(step[0], f"{request.path}?{urlencode(request.query)}"):
                self._script.remove(step)
                return step[1]
        token = request.headers.get("authorization")
        if token not in (None, f"Bearer {TOKEN}"):
            return 401, {}, {"message": "Bad credentials"}
        if token and (refusal := self._refuse_token(request)):
            return refusal
        path = request.path.removeprefix("/api/v3")
        if request.method == "POST" and request.path in ("/graphql", "/api/graphql"):
            return (200, {}, self._graphql(**request.body)) if token else (401, {}, {"message": "Requires a token"})
        if path == "/search/issues":
            pulls = self._pulls_by(re.search(r"author:(\S+)", request.query["q"])[1])
            status, headers, items = self._page(request, path, [shapes.search_item(pull) for pull in pulls[:1000]])
            return (
                status,
                headers,
                {"total_count": len(pulls), "incomplete_results": False, "search_type": "lexical", "items": items},
            )
        if not (route := re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)", path)):
            return NOT_FOUND
        name = route[1] or next(repo.name for repo in self.repos.values() if repo.id == int(route[2]))
        if name in self.renamed:
            moved = f"{self.url}/repositories/{self._find(name).id}{route[3]}?{urlencode(request.query)}"
            return 301, {"Location": moved}, {"message": "Moved Permanently", "url": moved}
        return self._rest(request, repo, unquote(route[3])) if (repo := self._find(name)) else NOT_FOUND

    def _refuse_token(self, request):
        for owner in self.ip_allow_lists:
            message = (
                f"Although you appear to have the correct authorization credentials, the `{owner}` organization has an"
                " IP allow list enabled, and your IP address is not permitted to access this resource."
            )
            if request.body and request.body["variables"].get("owner") == owner:
                return 200, {}, {"data": {"root": None}, "errors": [{"type": "FORBIDDEN", "message": message}]}
            if request.path.startswith(f"/repos/{owner}/"):
                return 403, {}, {"message": message}
        return None

    def _find(self, name):
        return self.repos.get(self.renamed.get(name, name).lower())

    def _pulls_by(self, login):
        pulls = [pull for repo in self.repos.values() for pull in repo.select(("open", "closed", "merged"), True)]
        return [pull for pull in pulls if pull["author"].lower() == login.lower()]

    def _rest(self, request, repo, tail):
        def page(rows):
            return self._page(request, f"/repositories/{repo.id}{tail}", rows)

        states = ("open",) if request.query.get("state", "open") == "open" else ("closed", "merged")
        match tail.split("/")[1:]:
            case []:
                return 200, {}, shapes.repository(repo)
            case ["issues"]:
                return page([shapes.issue(item) for item in repo.select(states)])
            case ["pulls"]:
                return page([shapes.pull(item) for item in repo.select(states, True)])
            case ["issues", number] if int(number) in repo.items:
                return 200, {}, shapes.issue(repo.items[int(number)])
            case ["issues", number, "timeline"]:
                return page(shapes.timeline(repo.items[int(number)]))
            case ["commits"]:
                touching = [commit for commit in repo.commits if request.query["path"] in commit["patches"]]
                return page([shapes.commit(commit) for commit in touching if commit["date"] >= request.query["since"]])
            case ["commits", sha]:
                return 200, {}, next(shapes.commit(commit) for commit in repo.commits if commit["sha"] == sha)
            case ["contents", *parts] if "/".join(parts) in repo.files:
                return 200, {}, repo.files["/".join(parts)].encode()
            case ["contents", *parts] if entries := shapes.contents(repo, "/".join(parts)):
                return 200, {}, entries[:1000]
            case ["git", "trees", sha]:
                return 200, {}, shapes.git_tree(repo, sha)
        return NOT_FOUND

    def _page(self, request, path, rows):
        if "page" in request.query:
            return 422, {}, {"message": "Pagination with the page parameter is not supported for large datasets"}
        start = int(request.query.get("after", 0))
        end = start + min(self.page_size, int(request.query.get("per_page", 30)))
        link = f'<{self.url}{path}?{urlencode(request.query | {"after": end})}>; rel="next"'
        return 200, {"Link": link} if end < len(rows) else {}, rows[start:end]

    def _graphql(self, query, variables):
        if unknown := [name for name in self.unknown_fields if name in query]:
            return {"errors": [shapes.unknown_field(name) for name in unknown]}
        if "number" in variables:
            repo = self._find(f"{variables['owner']}/{variables['name']}")
            linked = [
                pull for pull in repo.select(("open", "merged"), True) if shapes.closes(pull, variables["number"])
            ]
            nodes = [shapes.node(pull, query) for pull in linked]
            return {"data": {"root": {"issue": {"closedByPullRequestsReferences": {"nodes": nodes}}}}}
        if "login" in variables:
            items = self._pulls_by(variables["login"])
        elif repo := self._find(f"{variables['owner']}/{variables['name']}"):
            items = repo.select(("open",) if "states: OPEN" in query else ("closed", "merged"), "page: pull" in query)
        else:
            return {"data": {"root": None}, "errors": [{"type": "NOT_FOUND", "message": "Could not resolve it."}]}
        start = int(variables["after"] or 0)
        end = start + min(self.page_size, variables["first"])
        info = {"hasNextPage": end < len(items), "endCursor": str(end)}
        nodes = [shapes.node(item, query) for item in items[start:end]]
        return {"data": {"root": {"page": {"pageInfo": info, "nodes": nodes}}}}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        address = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(
            self.command, address.path, dict(parse_qsl(address.query)), headers, json.loads(sent or "null")
        )
        self.server.github.requests.append(request)
        status, extra, value = self.server.github.answer(request)
        body = value if isinstance(value, bytes) else json.dumps(value).encode()
        if self.command == "GET" and status == 200:
            extra = extra | {"ETag": f'W/"{hashlib.sha256(body).hexdigest()}"'}
            if headers.get("if-none-match") == extra["ETag"]:
                status, extra, body = 304, {"ETag": extra["ETag"]}, b""
        request.answer = (status, value)
        self.send_response(status)
        for name, text in (extra | {"Content-Length": len(body)}).items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = respond

    def log_message(self, *_):
        pass


@pytest.fixture
def github(home, monkeypatch):
    with GitHubServer() as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        yield server
