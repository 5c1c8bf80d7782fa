experiment: rag-rules

data:
  name: questions
  rows: questions.csv
  inputs: [question]
  fractions: [0.4, 0.2, 0.4]
  group_by: article # Questions on one article stay in one split.

# A stand-in that needs no key. For a real model: --set model=openai/gpt-4o-mini
model:
  name: stand-in/reader
  engine: stand_ins.py:Reader
  settings:
    cache: false

program:
  module: answering.py:Rag
  arguments:
    corpus_file: corpus.jsonl

metric: answering.py:cited_answer

optimizer:
  name: GEPA
  settings:
    max_metric_calls: 60
    reflection_lm: # For a real model: --set optimizer.settings.reflection_lm=openai/gpt-4o
      name: stand-in/reader
      engine: stand_ins.py:Reader
      settings:
        cache: false

evaluation:
  settings:
    num_threads: 4
