"""What the tests of the designer share."""

import json

PIPELINE = """\
# Three steps.
nodes:
  - id: build
    type: shell
    config:
      run: echo built   # the first
  - {id: test, type: shell, config: {run: 'echo "{\\"passed\\": 128}"'}}
  - {id: ship, type: shell, config: {run: cat}}
edges:
  - {from: build, to: test}
  - {from: test, to: ship}
"""


def saved(ui, name="flow.yaml"):
    """Saves, and returns the workflow as the file now has it."""
    ui.command("help")
    ui.wait_for("Keys")
    ui.press("Enter", "C-s")
    ui.wait_for("Saved")
    ui.weir("export", name, "-o", ui.weir.root / "saved.json")
    bundle = ui.weir.root / "saved.json"
    workflow = json.loads(bundle.read_text())["workflow"]
    bundle.unlink()
    return workflow
