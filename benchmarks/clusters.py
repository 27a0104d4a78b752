"""How well clusters agree with people's labels, and how long they take.

    python benchmarks/clusters.py DATA_DIR [--vectors DIR] [--rows N]

DATA_DIR holds the four labelled sets. With --vectors, MiniLM embeddings are measured too: they
are kept in DIR, and making them the first time needs the `local` extra.
"""

import argparse
import csv
import random
import resource
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from time import process_time

import numpy as np

from reports.clusters.grouping import Grouping, sample_of

LABEL_COLUMNS = {
    "ko_topics_stylekqc": "topic",
    "ko_intents_stylekqc": "intent",
    "en_topics_clinc150": "topic",
    "en_intents_banking77": "intent",
}
MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SEEDS = range(5)


def read_set(folder: Path, name: str) -> tuple[list[str], list[str]]:
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["query"] for row in rows], [row[LABEL_COLUMNS[name]] for row in rows]


def embeddings_of(texts: list[str], cache: Path) -> dict[str, np.ndarray]:
    if not cache.exists():
        from sentence_transformers import SentenceTransformer

        np.save(cache, SentenceTransformer(MODEL).encode(texts))
    return dict(zip(texts, np.load(cache), strict=True))


def with_count(sample: Counter, vectors: np.ndarray | None, count: int, seed: int) -> Grouping:
    """Raise the resolution until there are enough clusters; any more are merged."""
    resolution = 0.5
    while True:
        grouping = Grouping(sample, vectors, resolution=resolution, most=count, seed=seed)
        if grouping.count == count:
            return grouping
        resolution *= 1.5


def agreement(texts: list[str], labels: list[str], embeddings: dict | None) -> str:
    from sklearn.metrics import adjusted_rand_score

    sample, true_count = sample_of(texts), len(set(labels))
    vectors = np.array([embeddings[text] for text in sample]) if embeddings else None
    told = [with_count(sample, vectors, true_count, seed) for seed in SEEDS]
    free = [Grouping(sample, vectors, seed=seed) for seed in SEEDS]
    at_true, at_own = (
        mean(adjusted_rand_score(labels, each.place(texts)) for each in groupings)
        for groupings in (told, free)
    )
    own_count = mean(each.count for each in free)
    return f"{at_true:.2f} at the true k ({true_count}), {at_own:.2f} at its own ({own_count:.0f})"


def paired_questions(questions: list[str], count: int) -> Iterator[str]:
    chance = random.Random(0)
    return (" ".join(chance.sample(questions, 2)) for _row in range(count))


def timing(questions: list[str], count: int) -> str:
    started = process_time()
    grouping = Grouping(sample_of(paired_questions(questions, count)))
    texts = paired_questions(questions, count)
    while batch := list(islice(texts, 10_000)):
        grouping.place(batch)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{count:,} different texts: {process_time() - started:.1f} s of CPU, {peak:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--vectors", type=Path)
    parser.add_argument("--rows", type=int, default=5000)
    arguments = parser.parse_args()
    sets = {name: read_set(arguments.data, name) for name in LABEL_COLUMNS}
    print(timing([text for texts, _labels in sets.values() for text in texts], arguments.rows))
    for name, (texts, labels) in sets.items():
        print(f"{name}, wording: {agreement(texts, labels, None)}")
        if arguments.vectors:
            embeddings = embeddings_of(texts, arguments.vectors / f"{name}.npy")
            print(f"{name}, MiniLM: {agreement(texts, labels, embeddings)}")


if __name__ == "__main__":
    main()
