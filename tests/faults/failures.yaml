finally: [tidy]
nodes:
  - {id: a, type: shell, config: &step {shell: sh, run: . ./step}}
  - id: rows
    type: shell
    each: "[1, 2, 3, 4]"
    retry: {attempts: 2, delay: 5ms}
    config: {shell: sh, run: "test $ITEM != 3 -o -e mended || exit 9; . ./step"}
  - id: inner
    type: subgraph
    config:
      workflow:
        nodes:
          - {id: b, type: shell, config: *step}
          - {id: c, type: shell, config: {shell: sh, run: "test -e mended || exit 9; . ./step"}}
        edges: [{from: b, to: c}]
  - {id: z, type: shell, config: *step}
  - id: tidy
    type: shell
    config: {shell: sh, run: echo $STATUS | . ./step, env: {STATUS: "{{ run.status }}"}}
edges: [{from: a, to: rows}, {from: a, to: inner}, {from: rows, to: z}, {from: inner, to: z}]
