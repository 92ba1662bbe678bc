finally: [tidy]
nodes:
  - {id: a, type: shell, config: {shell: sh, run: ". ./step; sleep 600 >/dev/null 2>&1 &"}}
  - {id: left, type: shell, config: &step {shell: sh, run: . ./step}}
  - {id: right, type: shell, config: *step}
  - {id: never, type: shell, join: any, config: *step}
  - {id: join, type: shell, join: any, config: *step}
  - {id: fails, type: shell, config: {shell: sh, run: ". ./step; exit 3"}}
  - {id: undo, type: shell, config: {shell: sh, run: . ./step </dev/null}}
  - {id: cut_off, type: shell, config: *step}
  - {id: tidy, type: shell, config: *step}
edges:
  - {from: a, to: left}
  - {from: a, to: right, when: exit_code == 0}
  - {from: a, to: never, when: else}
  - {from: a, to: fails}
  - {from: left, to: join}
  - {from: left, to: never, on: failure}
  - {from: right, to: join}
  - {from: never, to: join}
  - {from: fails, to: undo, on: failure}
  - {from: fails, to: cut_off}
