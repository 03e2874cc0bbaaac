"""The stand-in server's data, in the shapes of GitHub's REST and GraphQL answers."""

import re

ADDRESS = "https://github.example/x"
LONG_AGO = "2020-01-01T00:00:00Z"
IDENTITY = {"id": 1, "node_id": "MDE=", "url": ADDRESS}


def addresses(names):
    return {f"{name}_url": ADDRESS for name in names.split()}


def account(login):
    links = addresses("avatar events followers following gists html organizations received_events repos starred")
    kind = "Bot" if login.endswith("[bot]") else "User"
    return (
        IDENTITY
        | links
        | {"login": login, "type": kind, "site_admin": False, "gravatar_id": ""}
        | addresses("subscriptions")
    )


def repository(repo):
    owner, name = repo.name.split("/")
    links = addresses(
        "archive assignees blobs branches clone collaborators comments commits compare contents contributors"
        " deployments downloads events forks git git_commits git_refs git_tags hooks html issue_comment issue_events"
        " issues keys labels languages merges milestones mirror notifications pulls releases ssh stargazers statuses"
        " subscribers subscription svn tags teams trees"
    )
    counts = "forks forks_count network_count open_issues open_issues_count size stargazers_count subscribers_count"
    switches = "archived disabled fork has_discussions has_downloads has_pages has_projects has_wiki private"
    return {
        **IDENTITY,
        **links,
        **dict.fromkeys([*counts.split(), "watchers", "watchers_count"], 0),
        **dict.fromkeys(switches.split(), False),
        **dict.fromkeys(("description", "homepage", "language", "license")),
        **dict.fromkeys(("created_at", "updated_at", "pushed_at"), LONG_AGO),
        "id": repo.id,
        "name": name,
        "full_name": repo.name,
        "owner": account(owner),
        "default_branch": "main",
        "has_issues": True,
        "has_pull_requests": True,
        "pull_request_creation_policy": "all",
        **repo.facts,
    }


def comment(post):
    return {
        **IDENTITY,
        **addresses("html issue"),
        "user": account(post["author"]) if post["author"] else None,
        "author_association": post["association"],
        "body": post["body"],
        "created_at": post["created_at"],
        "updated_at": post.get("updated_at", post["created_at"]),
    }


def page_of(item):
    return f"https://github.com/{item['repo'].name}/{'pull' if item['pull'] else 'issues'}/{item['number']}"


def time_if(item, *states):
    return item["updated_at"] if item["state"] in states else None


def issue(item):
    label = IDENTITY | {
        "color": "ffffff",
        "description": None,
        "default": False,
        "archived_at": None,
        "archived_by": None,
    }
    facts = {
        **comment(item),
        **addresses("comments events labels"),
        "number": item["number"],
        "title": item["title"],
        "locked": False,
        "milestone": {"title": item["milestone"]} if "milestone" in item else None,
        "assignee": None,
        "url": f"https://api.github.com/repos/{item['repo'].name}/issues/{item['number']}",
        "repository_url": f"https://api.github.com/repos/{item['repo'].name}",
        "html_url": page_of(item),
        "state": "open" if item["state"] == "open" else "closed",
        "closed_at": time_if(item, "closed", "merged"),
        "labels": [label | {"name": name, "description": item["repo"].labels.get(name)} for name in item["labels"]],
        "assignees": [account(login) for login in item["assignees"]],
        "comments": len(item["comments"]),
    }
    if item["pull"]:
        marks = addresses("diff html patch") | {"url": ADDRESS, "merged_at": time_if(item, "merged")}
        return facts | {"pull_request": marks}
    blockers = dict.fromkeys(("blocked_by", "total_blocked_by"), item.get("blocked_by", 0))
    return facts | {
        "sub_issues_summary": {"total": item.get("sub_issues", 0), "completed": 0, "percent_completed": 0},
        "issue_dependencies_summary": blockers | {"blocking": 0, "total_blocking": 0},
    }


def search_item(item):
    return issue(item) | {"score": 1.0}


def pull(item):
    def branch(ref):
        return {"label": ref, "ref": ref, "sha": "0" * 40, "user": None, "repo": repository(item["repo"])}

    links = ("comments", "commits", "statuses", "html", "issue", "review_comments", "review_comment", "self")
    return {
        **{key: value for key, value in issue(item).items() if key not in ("pull_request", "comments")},
        **addresses("commits diff patch review_comment review_comments statuses"),
        "base": branch(item["base"]),
        "head": branch(item.get("head", "topic")),
        "draft": False,
        "merged_at": time_if(item, "merged"),
        "merge_commit_sha": None,
        "auto_merge": None,
        "_links": {name: {"href": ADDRESS} for name in links},
    }


def mentions(item):
    """The pull requests whose body names this issue."""
    pulls = [other for other in item["repo"].items.values() if other["pull"]]
    return [other for other in pulls if re.search(rf"#{item['number']}\b", other["body"] or "")]


def closes(item, number):
    by_keyword = item["base"] == "main" and re.search(rf"(?i)\b(fixes|closes) #{number}\b", item["body"] or "")
    return bool(by_keyword) or number in item["closes"]


def timeline(item):
    said = [comment(post) | {"event": "commented", "actor": account(post["author"])} for post in item["comments"]]
    event = {"event": "cross-referenced", "created_at": LONG_AGO, "updated_at": LONG_AGO}
    return said + [event | {"source": {"type": "issue", "issue": issue(other)}} for other in mentions(item)]


def commit(change):
    person = {"name": "Ann", "email": "ann@example.com", "date": change["date"]}
    facts = {"author": person, "committer": person, "message": "Change", "comment_count": 0, "url": ADDRESS}
    counts = {"additions": 1, "deletions": 0, "changes": 1, "status": "modified", "sha": "0" * 40}
    file = counts | addresses("blob raw contents")
    return {
        **IDENTITY,
        **addresses("html comments"),
        "sha": change["sha"],
        "author": None,
        "committer": None,
        "parents": [],
        "commit": facts | {"tree": {"sha": "0" * 40, "url": ADDRESS}},
        "files": [file | {"filename": path, "patch": patch} for path, patch in change["patches"].items()],
    }


def contents(repo, folder):
    prefix = f"{folder}/".lstrip("/")
    names = sorted({path.removeprefix(prefix).split("/")[0] for path in repo.files if path.startswith(prefix)})
    entry = addresses("git html download") | {"url": ADDRESS, "_links": dict.fromkeys(("git", "html", "self"), ADDRESS)}
    return [
        entry
        | {"name": name, "path": prefix + name, "sha": (prefix + name).encode().hex()}
        | {"type": "file" if prefix + name in repo.files else "dir", "size": len(repo.files.get(prefix + name, ""))}
        for name in names
    ]


def git_tree(repo, sha):
    entries = contents(repo, "" if sha == "HEAD" else bytes.fromhex(sha).decode())
    kinds = {"file": {"type": "blob", "mode": "100644"}, "dir": {"type": "tree", "mode": "040000"}}
    rows = [kinds[entry["type"]] | {"path": entry["name"], "sha": entry["sha"]} for entry in entries]
    return {"sha": sha, "truncated": False, "tree": rows}


def unknown_field(name):
    extensions = {"code": "undefinedField", "typeName": "Issue", "fieldName": name}
    return {"message": f"Field '{name}' doesn't exist on type 'Issue'", "extensions": extensions}


def graph_post(post):
    login = post["author"] or ""
    author = {"login": login.removesuffix("[bot]"), "__typename": account(login)["type"]} if login else None
    return {
        "body": post["body"] or "",
        "createdAt": post["created_at"],
        "authorAssociation": post["association"],
        "author": author,
    }


def graph_link(item):
    return {
        "number": item["number"],
        "state": item["state"].upper(),
        "repository": {"nameWithOwner": item["repo"].name},
    }


def node(item, query):
    """The fields of an item that the query names."""
    number, others = item["number"], item["repo"].items.values()
    fields = graph_post(item) | {
        "number": number,
        "title": item["title"],
        "url": page_of(item),
        "state": item["state"].upper(),
        "updatedAt": item["updated_at"],
        "closedAt": time_if(item, "closed", "merged"),
        "labels": {"nodes": [{"name": name, "description": item["repo"].labels.get(name)} for name in item["labels"]]},
    }
    if item["pull"]:
        fields |= {
            "isDraft": False,
            "mergedAt": time_if(item, "merged"),
            "reviewDecision": item.get("review_decision"),
            "baseRefName": item["base"],
            "headRefName": item.get("head", "topic"),
            "headRefOid": "0" * 40,
            "repository": {"isPrivate": item["repo"].facts.get("private", False)},
            "closingIssuesReferences": {"nodes": [graph_link(one) for one in others if closes(item, one["number"])]},
        }
    else:
        events = [{"willCloseTarget": closes(one, number), "source": graph_link(one)} for one in mentions(item)]
        closers = [graph_link(one) for one in others if one["pull"] and closes(one, number)]
        fields |= {
            "locked": False,
            "stateReason": None,
            "issueType": None,
            "milestone": {"title": item["milestone"]} if "milestone" in item else None,
            "assignees": {"nodes": [{"login": login} for login in item["assignees"]]},
            "comments": {"totalCount": len(item["comments"]), "nodes": list(map(graph_post, item["comments"][-10:]))},
            "timelineItems": {"nodes": events},
            "closedByPullRequestsReferences": {"nodes": closers},
            "issueDependenciesSummary": {"blockedBy": item.get("blocked_by", 0)},
            "subIssuesSummary": {"total": item.get("sub_issues", 0)},
        }
    asked = query.replace("root: repository", "").replace("repository { nameWithOwner }", "")
    return {name: value for name, value in fields.items() if re.search(rf" {name}\b", asked)}
