"""Builds the search that the options name."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.errors import SidError
from sid_desktop.models.adaptation import adapt_means
from sid_desktop.models.gmm import Gmm
from sid_desktop.progress import Progress, silent
from sid_desktop.search.clusters import ClusterSearch, sample
from sid_desktop.search.cosine import CosineSearch
from sid_desktop.search.distance import DistanceSearch, reference_models
from sid_desktop.search.full import FullSearch
from sid_desktop.search.protocol import Population, Search
from sid_desktop.search.top_c import TopComponentSearch
from sid_desktop.search.trees import TreeSearch
from sid_desktop.settings import SearchOptions

# These methods need an index of everyone, which is made again whenever the library changes.
MOST_SPEAKERS = {"distance": 2000, "top-c": 2000, "clusters": 1000, "hmc": 1000, "ohmc": 1000}


def build_search(options: SearchOptions, population: Population, progress: Progress = silent) -> Search:
    if options.method == "full" or not population.size:
        return FullSearch(population.size)
    if options.method == "distance" and options.distance == "cosine":
        return CosineSearch(options.shortlist)
    _check_size(options, population.size)
    ubm, adaptation = population.ubm, options.adaptation
    components, dimensions = ubm.means.shape
    if options.method == "distance":
        rows = population.summaries(
            f"references-{adaptation}", partial(_references, ubm, adaptation), progress
        )
        return DistanceSearch(ubm, (own.reshape(-1, components, dimensions) for own in rows), options)

    models, samples = [], []
    for own in population.summaries(
        f"model-{adaptation}", partial(_model_and_sample, ubm, adaptation), progress
    ):
        models.append(own[:components].copy())
        if options.method == "clusters":
            samples.append(own[components:])
    means = np.stack(models)
    if options.method == "top-c":
        return TopComponentSearch(ubm, means, options)
    basis = f"{options.cluster_size} ".encode() + means.tobytes()
    recall = partial(population.grouping, f"{options.method}-{adaptation}", basis)
    if options.method == "clusters":
        return ClusterSearch(
            [replace(ubm, means=own) for own in means], samples, options, progress, recall=recall
        )
    return TreeSearch(ubm, means, options, progress, recall)


def _references(ubm: Gmm, adaptation: str, utterances: Sequence[Floats]) -> Floats:
    return np.concatenate(reference_models(ubm, utterances, adaptation))


def _model_and_sample(ubm: Gmm, adaptation: str, utterances: Sequence[Floats]) -> Floats:
    frames = np.concatenate(utterances)
    return np.concatenate([adapt_means(ubm, frames, adaptation), sample(frames)])


def _check_size(options: SearchOptions, size: int) -> None:
    if size > (most := MOST_SPEAKERS[options.method]):
        name = f"{options.distance} distance" if options.method == "distance" else f"{options.method} method"
        raise SidError(
            f"The {name} handles up to {most:,} speakers, and there are {size:,} to search. "
            "Use the default search (the distance method with the cosine distance)."
        )
