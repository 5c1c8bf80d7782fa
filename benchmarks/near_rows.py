"""Near-row search against rensa and datasketch, and at scale.

    python benchmarks/near_rows.py peers [banking77 gsm8k generated]
    python benchmarks/near_rows.py scale [million template ...]

Public sets are read from the folder in TRACKING_PUBLIC_DATA. Each measurement has a process of its own, so that peak
memory belongs to one method. `peers` takes CPU seconds from text in to verified pairs out, without imports. `scale`
times the whole `tracking audit` command on CSV files.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import resource
import string
import subprocess
import sys
import tempfile
import time
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from tracking.core.folding import fold
from tracking.core.near import near_pairs
from tracking.core.reading import read_rows

THRESHOLD = 0.8
PERMUTATIONS = 128
PUBLIC = {"banking77": ("csv", "text"), "gsm8k": ("jsonl", "question")}


class Writer:
    """Random text from 20,000 made-up words with Zipf frequencies."""

    def __init__(self):
        self.random = random.Random(0)
        self.words = [
            "".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(2, 9))) for _ in range(20_000)
        ]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def text(self, fewest, most):
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=self.random.randint(fewest, most)))

    def edited(self, text):
        words = text.split()
        words[self.random.randrange(len(words))] = self.text(1, 1)
        return " ".join(words)


def generated(sources, targets):
    """Rows of 10 to 40 words. One target in 20 is a source row with one word replaced."""
    writer = Writer()
    source = [writer.text(10, 40) for _ in range(sources)]
    return source, [
        writer.text(10, 40) if number % 20 else writer.edited(writer.random.choice(source)) for number in range(targets)
    ]


def templated(templates, fewest, most):
    """100,000 rows on each side: one of a few 170-word templates, then some words of the row's own."""
    writer = Writer()
    texts = [writer.text(170, 170) for _ in range(templates)]
    return [[f"{writer.random.choice(texts)} {writer.text(fewest, most)}" for _ in range(100_000)] for _ in range(2)]


def equal():
    text = Writer().text(170, 170)
    return [text] * 100_000, [text] * 50_000 + [text + " too"] * 50_000


SCALE = {
    "million": lambda: generated(1_000_000, 100_000),
    "template": lambda: templated(1, 3, 10),
    "template-borderline": lambda: templated(1, 18, 30),
    "template-worst": lambda: templated(1, 30, 40),
    "template-apart": lambda: templated(1, 40, 60),
    "five-templates": lambda: templated(5, 3, 10),
    "equal": equal,
}


def load(name):
    if name in PUBLIC:
        suffix, field = PUBLIC[name]
        folder = Path(os.environ["TRACKING_PUBLIC_DATA"]) / name
        sides = [[row[field] for row in read_rows(folder / f"{split}.{suffix}").rows] for split in ("train", "test")]
    else:
        sides = SCALE[name]() if name in SCALE else generated(100_000, 10_000)
    return [[{"text": text} for text in side] for side in sides]


class Punctuation(dict):
    def __missing__(self, point):
        self[point] = None if unicodedata.category(chr(point)).startswith("P") else point
        return self[point]


PUNCTUATION = Punctuation()
ASCII_PUNCTUATION = bytes(point for point in range(128) if PUNCTUATION[point] is None)


def prepare(rows):
    """Folded text, and the same without punctuation, by the quickest means that Python has."""
    folded = [fold(row["text"]) for row in rows]
    bare = (
        text.encode().translate(None, ASCII_PUNCTUATION).decode() if text.isascii() else text.translate(PUNCTUATION)
        for text in folded
    )
    return folded, [" ".join(text.split()) for text in bare]


def grams(text):
    return [text[start : start + 5] for start in range(max(1, len(text) - 4))]


def verified(candidates):
    """A peer's search: its candidates for each target, checked exactly."""

    def search(source, target):
        (source_keys, source_texts), (target_keys, target_texts) = prepare(source), prepare(target)
        source_set = cache(lambda index: set(grams(source_texts[index])))
        pairs = set()
        for j, found in enumerate(candidates(source_texts, target_texts)):
            theirs = set(grams(target_texts[j])) if found else set()
            for i in found:
                overlap = len(source_set(i) & theirs)
                if overlap / (len(source_set(i)) + len(theirs) - overlap) >= THRESHOLD:
                    pairs.add((i, j))
        return {(i, j) for i, j in pairs if source_keys[i] != target_keys[j]}

    return search


def with_rensa():
    from rensa import RMinHash, RMinHashLSH

    def candidates(source, target):
        # Its batch calls, fed lazily so that no text's grams are kept.
        index = RMinHashLSH(THRESHOLD, PERMUTATIONS, 16)
        index.insert_matrix(RMinHash.digest_matrix_from_token_sets(map(grams, source), PERMUTATIONS, 0))
        return index.query_all(RMinHash.from_token_sets(map(grams, target), PERMUTATIONS, 0))

    return verified(candidates)


def with_datasketch():
    from datasketch import MinHash, MinHashLSH

    def sketches(texts):
        return MinHash.generator(([gram.encode() for gram in grams(text)] for text in texts), num_perm=PERMUTATIONS)

    def candidates(source, target):
        index = MinHashLSH(THRESHOLD, PERMUTATIONS)
        with index.insertion_session() as session:
            for number, sketch in enumerate(sketches(source)):
                session.insert(number, sketch, check_duplication=False)
        return map(index.query, sketches(target))

    return verified(candidates)


def with_tracking():
    return lambda source, target: {pair[:2] for pair in near_pairs(source, target, fields=["text"])}


METHODS = {"tracking": with_tracking, "rensa": with_rensa, "datasketch": with_datasketch}


def peak_megabytes(who=resource.RUSAGE_SELF):
    return resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(method, name):
    source, target = load(name)
    search = METHODS[method]()
    search(source[:5], target[:5])
    before, times = peak_megabytes(), []
    while len(times) < 7 and sum(times) < 5:
        start = time.process_time()
        pairs = search(source, target)
        times.append(time.process_time() - start)
        if len(times) == 1:
            peak = peak_megabytes()
    return pairs, min(times), peak, peak - before


def write_splits(name, folder):
    """Two CSV files, with one of 20 labels on each row."""
    labels = random.Random(1)
    for split, texts in zip(("train", "test"), SCALE[name](), strict=True):
        lines = (f"{text},label{labels.randrange(20)}\n" for text in texts)
        Path(folder, f"{split}.csv").write_text("text,label\n" + "".join(lines))


def measure_command(folder, options):
    command = [Path(sys.executable).with_name("tracking"), "audit", "--train", "train.csv", "--test", "test.csv"]
    start = time.perf_counter()
    done = subprocess.run([*command, "--inputs", "text", "--json", *options], cwd=folder, stdout=subprocess.PIPE)
    wall, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    [overlap] = json.loads(done.stdout)["overlaps"]
    figures = f"{usage.ru_utime + usage.ru_stime:.0f} | {wall:.0f} | {peak_megabytes(resource.RUSAGE_CHILDREN):,.0f}"
    return f"{overlap['same']:,} | {overlap['near']:,} | {figures}"


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["peers", "scale"])
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--peers", nargs="*", choices=list(METHODS)[1:], default=list(METHODS)[1:])
    parser.add_argument("--clean", action="store_true", help="at scale, also write the splits without near rows")
    options = parser.parse_args()
    if options.suite == "scale":
        print("| case | same | near | CPU s | wall s | peak MB |\n" + "| --- " * 6 + "|")
        for name in options.cases or SCALE:
            with tempfile.TemporaryDirectory() as folder:
                apart(write_splits, name, folder)
                cleaning = ["--write-clean", "clean", "--fail-on", "near"] if options.clean else []
                print(f"| {name} | {apart(measure_command, folder, cleaning)} |", flush=True)
        return
    print("| data | method | pairs | CPU s | times ours | peak MB | added MB |\n" + "| --- " * 7 + "|")
    for name in options.cases or [*(PUBLIC if "TRACKING_PUBLIC_DATA" in os.environ else ()), "generated"]:
        results = {method: apart(measure, method, name) for method in ["tracking", *options.peers]}
        ours, our_seconds, *_ = results["tracking"]
        for method, (pairs, seconds, peak, added) in results.items():
            figures = f"{len(pairs)} | {seconds:.3f} | {seconds / our_seconds:.1f} | {peak:.0f} | {added:.0f}"
            print(f"| {name} | {method} | {figures} |", flush=True)
            if pairs - ours:
                sys.exit(f"{method} found pairs that we missed: {sorted(pairs - ours)[:5]}")


if __name__ == "__main__":
    main()
