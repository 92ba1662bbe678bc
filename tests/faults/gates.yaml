nodes:
  - {id: a, type: shell, config: {shell: sh, run: ". ./step; sleep 600 >/dev/null 2>&1 &"}}
  - {id: gated, type: shell, gate: approve, config: &step {shell: sh, run: . ./step}}
  - {id: beside, type: shell, config: *step}
  - {id: ask, type: human, config: {description: answer blue}}
  - {id: paint, type: shell, config: *step}
  - {id: gated_shut, type: shell, gate: reject -m no, config: *step}
  - {id: instead, type: shell, config: *step}
edges:
  - {from: a, to: gated}
  - {from: a, to: beside}
  - {from: beside, to: ask}
  - {from: ask, to: paint}
  - {from: gated, to: gated_shut}
  - {from: gated_shut, to: instead, on: rejected}
