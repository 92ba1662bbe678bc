"""The world that the manual's workflows expect: their services, programs and files."""

import json
import re
import subprocess

from support.mock_model import MockModel
from support.mock_server import Reply

MCP_RESULTS = {
    "initialize": {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}}},
    "tools/list": {"tools": [{"name": "search", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "Page 3."}]},
}
FILES = {"Makefile": "lint check:\n\ttrue\n", "docs/guide.md": "A guide."}
SCRIPTS = {
    "repair": "true",
    "deploy": "true",
    "bin/convert": "true",
    "bin/codex": "false",
    "bin/claude": "echo x > fixed; git add fixed; git commit -qm Fix; echo '%s'"
    % json.dumps({"type": "result", "result": "Done"}),
}
REPOSITORY = """git config --global user.name t; git config --global user.email t@example.org
git init -q --bare ../origin; git init -q -b main; git remote add origin ../origin
git add .; git commit -qm Start; git push -q origin main"""


class Services(MockModel):
    """The models, and every host that ends in .example."""

    def respond(self, request):
        if request.path == "/mcp":
            if request.method != "POST" or "id" not in request.json:
                return Reply(status=202)
            result = MCP_RESULTS[request.json["method"]]
            return Reply({"jsonrpc": "2.0", "id": request.json["id"], "result": result})
        if not request.path.startswith("/v1/"):
            return Reply({"hits": [{"title": "Weirs"}], "total": 1})
        return '{"score": 5}' if "response_format" in request.json else "```python\nprint(42)\n```"


def prepare(weir, page, workflow, services, github):
    """Writes the workflow, aimed at the mocks, as flow.yaml with all that it needs."""
    workflow = re.sub(r"https://\w+\.example", services.url, workflow)
    workflow = re.sub(r"repo: owner/name(, |\n +)",
                      rf"repo: o/r\1api_url: {github.url}\1", workflow)
    weir.write("flow.yaml", workflow)
    modules = {name: code for code, name in re.findall(r"```python\n(# (\w+\.py).*?)```",
                                                       page.read_text(), re.S)}
    for name, text in {**FILES, **modules}.items():
        weir.write(name, text.encode())
    for name, script in SCRIPTS.items():
        weir.write(name, f"#!/bin/sh\n{script}\n", executable=True)
    if "branch:" in workflow:
        subprocess.run(["sh", "-ec", REPOSITORY], cwd=weir.folder, env=weir.env, check=True)
    weir.env.update(
        PATH=f"{weir.folder}/bin:{weir.env['PATH']}",
        OPENAI_BASE_URL=services.base_url,
        ANTHROPIC_BASE_URL=services.url,
        # An address that was not replaced must not leave the machine.
        https_proxy=services.url,
    )
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", *re.findall(r"\${(\w+_TOKEN)}", workflow)):
        weir.env[name] = "made-up-secret"
