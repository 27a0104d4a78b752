"""Making and storing a verdict group's clusters."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from django.db import transaction

from catalog import bulk
from catalog.background import report_progress
from catalog.clients.errors import CallError
from catalog.models import Job
from catalog.secrets import SecretError
from reports.clusters import texts
from reports.clusters.embedding import embedding_model, embeddings
from reports.clusters.grouping import UNPLACED, Grouping, sample_of
from reports.clusters.keywords import keywords
from reports.clusters.words import shortened
from reports.models import Cluster, Clustering, ClusterMember
from reports.scope import Scope

EXAMPLES = 6
EXAMPLE_LENGTH = 200
TEXTS_AT_ONCE = 5000
Reader = Callable[[Scope], Iterator[texts.Text]]


def make_clusters(job: Job, scope: Scope) -> None:
    """Those of an earlier revision are kept if this one adds no text."""
    rows = sum(task.row_count for task in scope.tasks)
    judged = sum(each.incorrect for each in texts.judged_with_failures(scope))
    for subject, size, read in (
        (Clustering.Subject.QUERIES, rows, texts.questions),
        (Clustering.Subject.REASONS, judged, texts.reasons),
    ):
        made = scope.frame.report.clusterings.filter(subject=subject, **scope.place)
        if size and not made.filter(size=size, is_complete=True).exists():
            clustering = Clustering(
                report=scope.frame.report, subject=subject, size=size, **scope.place
            )
            _make(job, clustering, scope, read)
            for earlier in made.filter(pk__lt=clustering.pk):
                _delete(earlier)


def _make(job: Job, clustering: Clustering, scope: Scope, read: Reader) -> None:
    sample = sample_of(each.text for each in read(scope))
    grouping = Grouping(sample, _embeddings(clustering, sample))
    clustering.save()
    cluster_ids = _store_clusters(clustering, grouping)
    remaining, done = read(scope), 0
    while batch := list(islice(remaining, TEXTS_AT_ONCE)):
        labels = grouping.place([each.text for each in batch])
        members = [
            (cluster_ids[label], each.row_id, each.scoring_id)
            for label, each in zip(labels, batch, strict=True)
        ]
        done += len(batch)
        with transaction.atomic():
            report_progress(job, done / clustering.size)
            bulk.insert(ClusterMember, "cluster_id row_id scoring_id", members)
    clustering.is_complete = True
    clustering.sample_size = len(sample) if grouping.has_placed_others else None
    clustering.save(update_fields=["is_complete", "sample_size"])


def _embeddings(clustering: Clustering, sample: Counter[str]) -> np.ndarray | None:
    run = clustering.report.run
    if len(sample) < 2 or not (model := embedding_model(run)):
        return None
    clustering.embedding_model = model.name
    try:
        return embeddings(run, model, list(sample))
    except (CallError, SecretError) as error:
        clustering.embedding_error = str(error)
        return None


def _examples(members: list[str], terms: list[str]) -> list[str]:
    """One that shows the keywords, then typical and less typical ones, for a name to fit all."""
    first = max(members, key=lambda text: sum(term in text.lower() for term in terms))
    chosen = dict.fromkeys([first, *members[:: max(1, len(members) // EXAMPLES)]])
    return [shortened(text, EXAMPLE_LENGTH) for text in islice(chosen, EXAMPLES)]


def _store_clusters(clustering: Clustering, grouping: Grouping) -> dict[int, int]:
    """Each label's cluster id. Labels with the same keywords share one cluster."""
    members = [grouping.members(label) for label in range(grouping.count)]
    by_keywords: dict[frozenset[str] | int, Cluster] = {}
    clusters = {}
    for label, terms in enumerate(keywords(members)):
        examples = _examples(members[label], terms)
        new = Cluster(clustering=clustering, keywords=terms, examples=examples)
        clusters[label] = by_keywords.setdefault(frozenset(terms) or label, new)
    clusters[UNPLACED] = Cluster(clustering=clustering)
    Cluster.objects.bulk_create([*by_keywords.values(), clusters[UNPLACED]])
    return {label: cluster.pk for label, cluster in clusters.items()}


def _delete(clustering: Clustering) -> None:
    Clustering.objects.filter(pk=clustering.pk).update(is_complete=False)
    # A cluster at a time, so that other writers get their turns.
    for cluster in clustering.clusters.all():
        cluster.delete()
    clustering.delete()
