# Plain Python functions over one shared state: load a CSV, set bad rows aside, add up the rest.
# A person is asked only when too many rows are bad. The functions are in steps.py.
name: pipeline
description: Clean a CSV of orders and report revenue, with Python functions.
inputs:
  orders: {type: file, default: orders.csv, description: "CSV with id, region, product, amount"}
  tolerance: {type: number, default: 0.2, description: Share of bad rows that needs no approval}
include: [orders.csv]
nodes:
  - id: load
    type: python-func
    config:
      callable_path: steps:load
      params: {path: "{{ inputs.orders }}"}
  - id: clean
    type: python-func
    config: {callable_path: steps:clean}
  - id: accept
    type: passthrough
    gate:
      when: state.bad_share > inputs.tolerance
      message: "{{ state.bad_ids | length }} of the rows are bad. Report without them?"
  - id: by_region
    type: python-func
    config:
      callable_path: steps:total
      params: {column: region}
  - id: by_product
    type: python-func
    config:
      callable_path: steps:total
      params: {column: product}
  - id: report
    type: python-func
    join: all
    config: {callable_path: steps:report}
edges:
  - {from: load, to: clean}
  - {from: clean, to: accept}
  - {from: accept, to: by_region}
  - {from: accept, to: by_product}
  - {from: by_region, to: report}
  - {from: by_product, to: report}
