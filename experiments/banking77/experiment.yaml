experiment: banking77

data:
  folder: data # Holds train.csv and test.csv. For another place: --set data.folder=PATH
  train: train.csv
  test: test.csv
  inputs: [text]
  fractions: [0.97, 0.03] # There is no validation file, so validation rows come out of train.
  stratify: category
  on_overlap: drop # Rows that are in both files leave train, and the test set stays whole.

# A stand-in that needs no key. For a real model: --set model=openai/gpt-4o-mini
model:
  name: stand-in/nearest-demo
  engine: ../quickstart/stand_in.py:StandIn
  settings:
    cache: false

program:
  signature: text -> category
  instructions: Name the intent of a bank customer's question.
  choices:
    category: { values_of: category }

metric: scoring.py:accuracy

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
