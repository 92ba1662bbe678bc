name: write-and-repair
description: A model writes a program, the sandbox runs it, the model repairs it up to three times, and you review it.
inputs:
  task:
    type: string
    description: What the program should do
    default: Print the first ten prime numbers.
  model:
    type: string
    description: A model at OpenAI, or at the server in OPENAI_BASE_URL
    default: gpt-4o-mini
nodes:
  - id: write
    type: agent
    config:
      provider: openai
      model: "{{ inputs.model }}"
      role: >-
        Answer with one whole Python program in a fenced block. It may use only the standard
        library, and should check its own result with assert. If you are shown an error, answer
        with the whole program, repaired.
      prompt: "{{ inputs.task }}"
  - id: run
    type: code-sandbox
    config: {language: python}
  - id: save
    type: shell
    gate:
      message: |
        {{ nodes.write.output }}

        It printed:
        {{ nodes.run.data.stdout }}
        Keep it as solution.md?
    config:
      run: printf '%s\n' "$ANSWER" > solution.md && echo "Saved solution.md"
      env: {ANSWER: "{{ nodes.write.output }}"}
edges:
  - {from: write, to: run}
  - {from: run, to: write, on: failure, max: 3, label: repair}
  - {from: run, to: save}
