finally: [tidy, report]
nodes:
  - {id: a, type: shell, config: {shell: sh, run: ". ./step; sleep 600 >/dev/null 2>&1 &"}}
  - id: inner
    type: subgraph
    config:
      workflow:
        finally: [c]
        nodes:
          - {id: b, type: shell, config: &step {shell: sh, run: . ./step}}
          - {id: gated, type: shell, gate: cancel, config: *step}
          - {id: c, type: shell, config: *step}
        edges: [{from: b, to: gated}]
  - {id: never, type: shell, config: *step}
  - {id: tidy, type: shell, config: *step}
  - {id: report, type: shell, config: *step}
edges: [{from: a, to: inner}, {from: inner, to: never}]
