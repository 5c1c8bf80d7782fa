# Small enough for a slow model: 4 intents, with 20 training, 12 validation and 40 test rows.
experiment: banking77-few-intents

data:
  folder: data # Holds train.csv and test.csv. For another place: --set data.folder=PATH
  train: train.csv
  test: test.csv
  inputs: [text]
  where:
    category: [card_arrival, exchange_rate, pin_blocked, terminate_account]
  limit: { train: 8, test: 10 }
  limit_per: category
  fractions: [0.625, 0.375]
  stratify: category
  on_overlap: drop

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
  name: BootstrapFewShotWithRandomSearch
  settings:
    num_candidate_programs: 1
    max_bootstrapped_demos: 2
    max_labeled_demos: 8

evaluation:
  settings:
    num_threads: 1
