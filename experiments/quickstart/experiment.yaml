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

optimizer:
  name: MIPROv2
  settings:
    auto: null
    num_candidates: 4
    max_bootstrapped_demos: 4
    max_labeled_demos: 16
  compile:
    num_trials: 6
    minibatch: false

evaluation:
  settings:
    num_threads: 4
