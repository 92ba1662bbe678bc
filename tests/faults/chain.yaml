nodes:
  - {id: a, type: shell, config: {shell: sh, run: ". ./step; sleep 600 >/dev/null 2>&1 &"}}
  - {id: b, type: shell, config: {shell: sh, run: . ./step}}
  - {id: c, type: passthrough}
  - {id: large, type: shell, config: {shell: sh, run: ". ./step; seq 50000"}}
  - {id: sum, type: shell, config: {shell: sh, run: ". ./step </dev/null; cksum"}}
  - {id: d, type: shell, config: {shell: sh, run: . ./step}}
edges:
  - {from: a, to: b}
  - {from: b, to: c}
  - {from: c, to: large}
  - {from: large, to: sum}
  - {from: sum, to: d}
