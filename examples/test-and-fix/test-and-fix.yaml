# Run the tests; while they fail, hand their report to a fixer, at most three times.
# The work happens on a copy in the run's workspace, and the output is a patch to review.
# To adapt it, set FIXER to any command that reads the report on stdin, such as a coding agent's.
name: test-and-fix
description: Repair a project until its tests pass, and give the changes as a patch.
vars: {FIXER: python3 "$WEIR_PROJECT_DIR/fixer.py"}
include: [project/*, fixer.py]
nodes:
  - id: test
    type: shell
    config:
      run: python3 -B -m unittest --failfast 2>&1
      cwd: "{{ run.workspace }}/project"
  - id: fix
    type: shell
    config:
      run: eval "$FIXER"
      cwd: "{{ run.workspace }}/project"
      timeout_seconds: 10m
  - id: patch
    type: shell
    config:
      run: diff -ru "$WEIR_PROJECT_DIR/project" project || test $? = 1
      cwd: "{{ run.workspace }}"
edges:
  - {from: test, to: patch}
  - {from: test, to: fix, on: failure, max: 3}
  - {from: fix, to: test}
