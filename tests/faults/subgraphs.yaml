nodes:
  - {id: a, type: shell, config: &step {shell: sh, run: . ./step}}
  - id: once
    type: subgraph
    config:
      workflow:
        nodes:
          - {id: b, type: shell, config: *step}
          - {id: gated, type: shell, gate: approve, config: *step}
          - {id: deep, type: subgraph, config: {workflow: {nodes: [{id: c, type: shell, config: *step}]}}}
        edges: [{from: b, to: gated}, {from: gated, to: deep}]
  - id: many
    type: subgraph
    each: "['x', 'y', 'z']"
    parallel: 2
    config:
      workflow:
        nodes: [{id: d, type: shell, config: *step}, {id: e, type: shell, config: *step}]
        edges: [{from: d, to: e}]
  - {id: f, type: shell, config: *step}
edges: [{from: a, to: once}, {from: once, to: many}, {from: many, to: f}, {from: once, to: f}]
