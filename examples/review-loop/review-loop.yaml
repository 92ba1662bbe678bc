# Draft release notes, and revise them until the reviewer says "ok".
# To adapt it, make draft an agent node: it gets each piece of feedback as a message.
name: review-loop
description: Revise a draft with a reviewer's feedback until it is accepted.
inputs:
  changes: {type: file, default: changes.txt, description: One change a line}
include: [changes.txt]
state: {feedback: []}
max_passes: 20
nodes:
  - id: draft
    type: python
    config: {file: draft.py}
  - id: review
    type: human
    config:
      description: Answer "ok" to accept, "drop WORD" to remove lines, or a line to add.
  - id: accepted
    type: literal
    config: {content: "{{ nodes.draft.raw_output }}"}
edges:
  - {from: draft, to: review}
  - {from: review, to: accepted, when: output | trim | lower == "ok"}
  - {from: review, to: draft, when: else, set: {feedback: "state.feedback + [output]"}}
