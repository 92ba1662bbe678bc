name: score-programs
description: Run every program in a CSV in the sandbox, and score each against its expected output.
include: [programs.csv]
nodes:
  - id: run
    type: code-sandbox
    config:
      language: python
      dataset: programs.csv
      target_column: code
      name: result
      run_timeout: 2000
  - id: score
    type: python
    config:
      code: |
        import json
        import sys

        rows = json.load(sys.stdin)
        wrong = {}
        for row in rows:
            result = row["result"]
            if result["exit_code"] != 0:
                wrong[row["task"]] = result["message"]
            elif result["stdout"].strip() != row["expected"]:
                wrong[row["task"]] = "printed " + result["stdout"].strip()
        print(json.dumps({"passed": len(rows) - len(wrong), "total": len(rows), "wrong": wrong}))
  - id: report
    type: literal
    config:
      content: |
        {{ nodes.score.data.passed }} of {{ nodes.score.data.total }} programs passed.
        {% for task in nodes.score.data.wrong -%}
        {{ task }}: {{ nodes.score.data.wrong[task] }}
        {% endfor %}
edges:
  - {from: run, to: score}
  - {from: score, to: report}
