"""What the tests of the designer share."""

import yaml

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
    ui.press("C-l")
    ui.wait_gone("Saved")
    ui.press("C-s")
    ui.wait_for("Saved")
    return yaml.safe_load(ui.weir.read(name))
