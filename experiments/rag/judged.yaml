experiment: rag-judged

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

optimizer:
  name: MIPROv2
  settings:
    auto: null
    num_candidates: 3
    max_bootstrapped_demos: 2
    max_labeled_demos: 2
  compile:
    num_trials: 4
    minibatch: false

evaluation:
  evaluator_llm: # For a real judge: --set evaluation.evaluator_llm=openai/gpt-4o
    model: stand-in/word-overlap-judge
    engine: stand_ins.py:Judge
  metrics:
    answer_relevancy: { threshold: 0.7, async_mode: false }
    faithfulness: { threshold: 0.8, async_mode: false }
    contextual_precision: { threshold: 0.7, async_mode: false }
    contextual_recall: { threshold: 0.7, async_mode: false }
    contextual_relevancy: { threshold: 0.1, async_mode: false }
  settings:
    num_threads: 4
