"""Holds our requests, and the stand-in server's answers, to the schemas that GitHub publishes."""

import json
import re
from pathlib import Path

import graphql
import jsonschema
import pytest

from outrider.sources.github import listings, queries, rest
from outrider.sources.github.client import API_VERSION
from outrider.sources.github.tree import GitHubTree
from outrider.workflows.github import connect
from outrider.workflows.scout.shortlist import scout
from tests.github_server import TOKEN, WHEN, comment
from tests.scout.rows import NOW

PACKAGES = Path(__file__).parents[2] / "build/schemas/node_modules/@octokit"
INSTALL = "npm install --prefix build/schemas @octokit/openapi@24 @octokit/graphql-schema@16"
CONCRETE_TYPES = {"IssueTimelineItems": "CrossReferencedEvent", "ReferencedSubject": "PullRequest"}

pytestmark = pytest.mark.skipif(not PACKAGES.is_dir(), reason=f"GitHub's schemas are not installed: {INSTALL}")


def without_nullable(schema):
    """OpenAPI 3.0 has a word of its own for what JSON Schema says with a type."""
    return {"anyOf": [schema, {"type": "null"}]} if schema.pop("nullable", None) is True else schema


def exchanges(github, monkeypatch, token):
    """Every kind of request that outrider makes, with its answer."""
    monkeypatch.setenv("GH_TOKEN", token)
    repo = github.add("acme/tool", {"CONTRIBUTING.md": "Hi"} | {f"big/{number}": "" for number in range(1_000)})
    repo.commits = [{"sha": "ab12", "date": WHEN, "patches": {"CONTRIBUTING.md": "@@ -0,0 +1 @@\n+Hi"}}]
    repo.issue(1, "The parser crashes", None, author=None, labels=["bug"], comments=[comment("Hm", "a[bot]")])
    repo.issue(2, "The lexer hangs", assignees=["ann"])
    repo.pull(3, "Fix", "Fixes #2, and see #1", author="ann")
    repo.pull(4, "Tidy", state="merged", author="ann")
    scout("acme/tool", now=NOW)
    with connect() as client:
        rest.fetch_issue(client, "acme/tool", 1)
        listings.fetch_user_pulls(client, "ann")
        if token:
            listings.fetch_linked_pulls(client, "acme/tool", 2)
        GitHubTree(client, "acme/tool").entries("big")
    return [request for request in github.requests if request.answer[0] == 200]


def test_rest(github, monkeypatch):
    api = json.loads((PACKAGES / "openapi/generated/api.github.com.json").read_bytes(), object_hook=without_nullable)
    routes = {re.sub(r"\{\w+\}", "[^/]+", path): item["get"] for path, item in api["paths"].items() if "get" in item}
    used = set()

    def resolved(part):
        return api["components"]["parameters"][part["$ref"].rpartition("/")[2]] if "$ref" in part else part

    for request in exchanges(github, monkeypatch, ""):
        path = re.sub(r"/contents.*", "/contents/path", request.path)
        operation = routes[min((route for route in routes if re.fullmatch(route, path)), key=lambda r: r.count("["))]
        used.add(operation["operationId"])
        parameters = {one["name"]: one["schema"] for one in map(resolved, operation["parameters"])}
        for name, value in request.query.items():
            jsonschema.validate(int(value) if value.isdigit() else value, parameters[name])
        assert request.headers["x-github-api-version"] == API_VERSION
        if not isinstance(answer := request.answer[1], bytes):
            schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
            sample = answer[:20] if isinstance(answer, list) else answer
            jsonschema.Draft7Validator({"allOf": [schema], "components": api["components"]}).validate(sample)
    assert len(used) == 10


def test_graphql(github, monkeypatch):
    published = json.loads((PACKAGES / "graphql-schema/schema.json").read_bytes())
    schema = graphql.build_client_schema(published.get("data", published), assume_valid=True)
    asked = [request for request in exchanges(github, monkeypatch, TOKEN) if request.method == "POST"]
    for request in asked:
        query, answer = graphql.parse(request.body["query"]), request.answer[1]["data"]
        assert graphql.validate(schema, query) == []
        # Running the query on the answer gives it back only if it has just the fields asked for, of the right types.
        result = graphql.execute(
            schema,
            query,
            answer,
            variable_values=request.body["variables"],
            field_resolver=lambda source, info, **_: source[info.path.key],
            type_resolver=lambda value, _, kind: value.get("__typename") or CONCRETE_TYPES[kind.name],
        )
        assert (result.errors, result.data) == (None, answer)
    every_query = {value.text() for value in vars(queries).values() if isinstance(value, queries.Query)}
    assert {request.body["query"] for request in asked} == every_query | {queries.LINKED_PULLS}
