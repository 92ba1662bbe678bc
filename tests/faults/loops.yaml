nodes:
  - {id: a, type: shell, config: &step {shell: sh, run: . ./step}}
  - {id: outer, type: shell, join: any, config: *step}
  - {id: inner, type: shell, join: any, config: *step}
  - {id: check, type: shell, config: *step}
  - {id: gated, type: shell, gate: approve, config: *step}
  - {id: z, type: shell, config: *step}
edges:
  - {from: a, to: outer}
  - {from: outer, to: inner}
  - {from: inner, to: check}
  - {from: check, to: inner, max: 1}
  - {from: check, to: gated, when: else}
  - {from: gated, to: outer, max: 1}
  - {from: gated, to: z, when: else}
