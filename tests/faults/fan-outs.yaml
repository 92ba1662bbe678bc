nodes:
  - {id: a, type: shell, each: "[1, 2, 3, 4, 5]", parallel: 2, config: &step {shell: sh, run: . ./step}}
  - {id: gated, type: shell, gate: approve, config: *step}
  - {id: b, type: shell, each: nodes.a.data, config: *step}
  - {id: z, type: shell, config: *step}
edges: [{from: a, to: gated}, {from: a, to: b}, {from: b, to: z}, {from: gated, to: z}]
