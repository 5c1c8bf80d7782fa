experiment: quickstart

data:
  name: tickets
  rows: tickets.csv
  inputs: [text]
  fractions: [0.5, 0.2, 0.3]
  stratify: intent
  seed: 0

# A stand-in that needs no key. For a real model: --set model=openai/gpt-4o-mini
model:
  name: stand-in/nearest-demo
  engine: stand_in.py:StandIn
  settings:
    cache: false

program:
  signature: triage.py:Triage

metric: triage.py:quality

optimizer: LabeledFewShot

# Each trial is this file, with these keys replaced.
search:
  n_trials: 12
  space:
    program.module: [Predict, ChainOfThought]
    program.instructions:
      - Name the intent of a support ticket.
      - Read the customer's message, and say what they want.
    optimizer.settings.k: {low: 0, high: 96, step: 16}

evaluation:
  settings:
    num_threads: 4
