# Lint and test side by side, build a package, and publish it once a person approves.
# To adapt it, put your own commands in lint and test, and your upload in ./publish.
name: release
description: Check, build and publish, with a person's approval before anything leaves.
inputs:
  version: {type: string, default: 1.4.0, description: Version to ship}
  dry_run: {type: boolean, default: false, description: Stop after the build}
include: [app/*.py]
nodes:
  - id: lint
    type: shell
    config: {run: python3 -m tabnanny -v app}
  - id: test
    type: shell
    config: {run: python3 -B -m unittest discover -v app 2>&1}
  - id: build
    type: python
    join: all
    config:
      code: |
        import json, os, tarfile

        package = f"app-{os.environ['INPUT_VERSION']}.tar.gz"
        with tarfile.open(package, "w:gz") as archive:
            archive.add("app/slug.py")
        print(json.dumps({"package": package, "kb": os.path.getsize(package) // 1024 + 1}))
  - id: publish
    type: shell
    gate: {message: "Publish {{ nodes.build.data.package }} ({{ nodes.build.data.kb }} KB)?"}
    config:
      run: ./publish "$PACKAGE"
      env: {PACKAGE: "{{ nodes.build.data.package }}"}
  - id: hold
    type: literal
    config: {content: "{{ inputs.version }} was held back: {{ input }}"}
edges:
  - {from: lint, to: build}
  - {from: test, to: build}
  - {from: build, to: publish, when: not inputs.dry_run}
  - {from: publish, to: hold, on: rejected}
