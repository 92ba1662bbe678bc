state: {count: 0}
nodes:
  - {id: count, type: python-func, config: {callable_path: "functions:count"}}
  - {id: keep, type: shell, save: kept, config: {shell: sh, run: '. ./step <"$WEIR_STATE_FILE"'}}
edges:
  - {from: count, to: count, when: state.count < 4}
  - {from: count, to: keep, when: else, set: {doubled: state.count * 2}}
