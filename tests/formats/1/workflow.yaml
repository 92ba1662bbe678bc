weir: 1
name: formats
inputs:
  count: {type: number, default: 9007199254740993}
nodes:
  - {id: measure, type: shell, save: size, config: {run: 'echo "{\"n\": $INPUT_COUNT}"'}}
  - {id: rows, type: literal, each: "['a', 'b']", config: {content: "row {{ item }}"}}
  - {id: small, type: passthrough}
  - id: ship
    type: literal
    gate: {message: "Ship {{ state.size.n }}?"}
    config: {content: "{{ nodes.rows.data | join(', ') }}: {{ nodes.measure.data.n }}"}
edges:
  - {from: measure, to: rows, when: data.n > 1}
  - {from: measure, to: small, when: else}
  - {from: rows, to: ship}
