"""The part of GitHub's REST API that weir uses, for the one repository o/r."""

from support.mock_server import MockServer, Reply

TOKEN = "github-token-0123"
SHA = "a" * 40


class MockGitHub(MockServer):
    def __init__(self, *script):
        super().__init__(*script)
        self.issue = {
            "number": 7,
            "title": "Bug",
            "body": None,
            "state": "open",
            "labels": [{"name": "bug"}],
            "html_url": "issue-url",
        }
        self.branches = {"main": SHA, "other": "b" * 40}
        self.pulls = {}

    def respond(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return Reply({"message": "Bad credentials"}, 401)
        match request.method, request.path.removeprefix("/repos/o/r/").split("/"):
            case "GET", ["issues", "7"]:
                return Reply(self.issue)
            case "PATCH", ["issues", "7"]:
                self.issue.update(request.json)
                return Reply(self.issue)
            case "POST", ["issues", "7", "comments"]:
                return Reply({"id": 9007199254740993, "html_url": "comment-url"}, 201)
            case "GET", ["git", "ref", "heads", *name] if "/".join(name) in self.branches:
                return Reply({"object": {"sha": self.branches["/".join(name)]}})
            case "POST", ["git", "refs"]:
                return self.create_branch(request.json)
            case _, ["pulls", *rest]:
                return self.respond_about_pulls(request, rest)
        return super().respond(request)

    def create_branch(self, body):
        name = body["ref"].removeprefix("refs/heads/")
        if name in self.branches:
            return Reply({"message": "Reference already exists"}, 422)
        self.branches[name] = body["sha"]
        return Reply({"object": {"sha": body["sha"]}}, 201)

    def respond_about_pulls(self, request, rest):
        match request.method, rest:
            case "GET", []:
                return Reply(
                    [
                        pull
                        for head, pull in self.pulls.items()
                        if f"o:{head}" == request.query["head"]
                    ]
                )
            case "POST", [] if request.json["head"] in self.pulls:
                errors = [{"message": "A pull request already exists."}]
                return Reply({"message": "Validation Failed", "errors": errors}, 422)
            case "POST", []:
                return Reply(
                    self.pulls.setdefault(
                        request.json["head"], {"number": 8, "html_url": "pull-url"}
                    ),
                    201,
                )
            case "GET", ["8"]:
                return Reply(
                    {
                        "number": 8,
                        "title": "Fix",
                        "body": None,
                        "draft": False,
                        "head": {"ref": "fix", "sha": SHA, "repo": {}},
                        "base": {"ref": "main", "sha": SHA},
                    }
                )
            case "GET", ["8", "files"]:
                size, page = int(request.query["per_page"]), int(request.query["page"])
                files = [{"filename": f"f{number}"} for number in range(130)][
                    (page - 1) * size:page * size
                ]
                link = f'<{self.url}{request.path}?per_page={size}&page={page + 1}>; rel="next"'
                return Reply(files, headers={"Link": link} if page * size < 130 else {})
            case "PUT", ["8", "merge"] if request.json["sha"] == SHA:
                return Reply({"merged": True, "sha": "c" * 40})
            case "PUT", ["8", "merge"]:
                return Reply({"message": "Head branch was modified."}, 409)
        return super().respond(request)
