"""Fits resources/diarization.json, speech.npz and timbre.npz on simulated meetings.

    python scripts/fit_diarization.py CORPUS NETWORKS

It reads only CORPUS/background, CORPUS/noise and CORPUS/training. NETWORKS is a folder with speaker.onnx and
segmentation.onnx. Run it again whenever the speech detector, an embedder or a calibration has been retrained.
"""

import argparse
import hashlib
import json
import pickle
import tempfile
from collections import defaultdict
from dataclasses import asdict, replace
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import linalg, ndimage
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from sid_desktop import Recognizer
from sid_desktop.arrayfile import pack
from sid_desktop.audio.degrade import Room, pick
from sid_desktop.audio.files import audio_files, read_audio
from sid_desktop.diarization import scoring, timbre
from sid_desktop.diarization.diarizer import Diarizer
from sid_desktop.diarization.parameters import FITTED, Parameters, key_of
from sid_desktop.diarization.stretch import Stretch, worth
from sid_desktop.diarization.turns import LONGEST_PAUSE_SECONDS
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.evaluation.diarization_error import (
    Errors,
    Naming,
    diarization_errors,
    labelled,
    miscount,
    naming,
)
from sid_desktop.features import FRAME_RATE, Frames, extract
from sid_desktop.models.compensation import unit
from sid_desktop.neural.network import Network
from sid_desktop.neural.networks import Networks
from sid_desktop.neural.segmentation import SegmentationNetwork
from sid_desktop.segmentation import speech as speech_model
from sid_desktop.segmentation.built_in import VadSegmenter
from sid_desktop.segmentation.network import NetworkSegmenter
from sid_desktop.segmentation.stream import SegmentStream
from sid_desktop.training.corpus import is_held_out
from sid_desktop.training.devices import random_device
from sid_desktop.training.meetings import LEVEL, chatter, simulate, with_interludes, without_long_pauses

MEETINGS = 96
LEAST_BYTES = 60_000  # of a voice's file: about 20 s
ENROLLED_SECONDS, ABSENT, FEWEST_IN_SOURCE = 30, 9, 10
# Beside the diarization error, for each share of the speech, or for each person too many or too few.
WRONG_NAME_COST, NO_NAME_COST, MISCOUNT_COST = 2, 0.5, 0.03
LEAST_GAIN = 0.002  # a smaller one is chance, and moves no parameter
TIMBRE_AXES = 24
SPEECH_UNITS, SPEECH_DECAY = 16, 0.1
SCORE_GRID = {"half_reliable_seconds": (2, 4, 8)}
ADAPTATION_GRID = {
    "centring": (0, 0.2, 0.4, 0.55),  # more would leave too little of a voice that has a recording to itself
    "timbre_weight": (0, 0.2, 0.4, 0.6, 0.8),
}
GRID = {
    "merge_bias": tuple(np.arange(-8, 6.0).tolist()),
    "size_weight": (-1, -0.5, 0, 0.5, 1, 1.5),
    "link_share": (0, 0.5, 1, 1.5, 2),
    "name_weight": (0, 0.5, 1, 1.5, 2),
    "newcomer_bias": (-7, -6, -5, -4, -3, -2, -1),
    "share_weight": (0, 0.5, 1),
    "least_voice_seconds": (1, 1.5, 2, 3, 4),
    "least_certainty": (0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9),
    "doubt_to_inherit": (0.5, 1, 1.5, 2, 2.5),
    "neighbour_weight": (0, 0.25, 0.5, 0.75, 1),
}


class Meeting(NamedTuple):
    frames: Frames
    turns: list
    library: list  # the names of those who count as enrolled


class Memory:
    """The networks' outputs, which take most of the time and depend on nothing that is fitted."""

    def __init__(self, path):
        self._path, self._outputs = path, pickle.loads(path.read_bytes()) if path.exists() else {}

    def save(self):
        self._path.write_bytes(pickle.dumps(self._outputs))

    def recall(self, function, values):
        key = function.__name__ + hashlib.sha1(np.ascontiguousarray(values)).hexdigest()
        if key not in self._outputs:
            self._outputs[key] = function(values)
        return self._outputs[key]

    def networks(self, folder):
        recall = self.recall

        class Speaker(Network):
            def embed(self, samples):
                return recall(super().embed, samples)

        class Segmentation(SegmentationNetwork):
            def __call__(self, samples):
                return recall(super().__call__, samples)

        return Speaker(folder / "speaker.onnx"), Segmentation(folder / "segmentation.onnx")


def read_voices(corpus):
    """By name: recordings to speak from, and for those who have several, one to enroll with.

    The built-in speaker network has heard none of these voices.
    """
    folders = speaker_folders(corpus / "background") | speaker_folders(corpus / "training/voices")
    speech, enrollments = {}, {}
    for name, paths in folders.items():
        if is_held_out(paths) and paths[0].stat().st_size >= LEAST_BYTES:
            if len(paths) > 1:
                enrollments[name] = read_audio(paths.pop(0), end=ENROLLED_SECONDS)
            speech[name] = [without_long_pauses(read_audio(path)) for path in paths]
    return speech, enrollments


def simulate_meetings(corpus, speech, enrollments, seed):
    """The people of one meeting come from one source, and so are alike in language and equipment.

    Every other meeting is a hard one, with faint voices, other sounds, and often a poor line.
    """
    noises, sounds, rooms = (
        [read_audio(path, end=60) for path in audio_files(corpus / part)]
        for part in ("noise", "training/sounds", "training/rooms")
    )
    sources = defaultdict(list)
    for name in speech.keys() - enrollments:
        sources[name[:2]].append(name)
    groups = sorted(sorted(names) for names in sources.values() if len(names) >= FEWEST_IN_SOURCE)
    for number in range(MEETINGS):
        rng = np.random.default_rng([seed, number])
        names = rng.permutation(list(enrollments) if number % 3 else pick(groups, rng)).tolist()
        size, voices = pick((1, 2, 2, 3, 3, 4, 4, 4, 4, 5, 6), rng), {}
        for name in names[:size]:
            voices[name] = np.roll(recording := pick(speech[name], rng), rng.integers(len(recording)))
        room = Room.random(rng, noises, rooms)
        if rng.random() < 0.15:
            noise = chatter([speech[name][0] for name in names[size:]], rng)
            room = replace(room, noise=noise, noise_gain=room.noise_gain / 2)
        if number % 2:
            samples, truth = simulate(voices, pick((30, 60, 120, 240), rng), room, sounds, rng)
        else:
            uneven = simulate(voices, pick((30, 60), rng), room, sounds, rng, spread_db=9)
            samples, truth = with_interludes(uneven, room, sounds, rng)
            if rng.random() < 0.5:
                samples = (LEVEL * random_device(rng)(samples / samples.std(), rng)).astype(np.float32)
        known = names[pick((0, 1, 1, 2), rng) : size + ABSENT] if rng.random() < 0.75 else []
        yield Meeting(extract(samples), truth, [name for name in known if name in enrollments])


def descend(cost, parameters, grid, rounds=3):
    """One parameter at a time, each moves along its grid for as long as that helps."""
    costs = {}

    def known_cost(candidate):
        if candidate not in costs:
            costs[candidate] = cost(candidate)
        return costs[candidate]

    for _, (name, values) in product(range(rounds), grid.items()):
        at = int(np.abs(np.subtract(values, getattr(parameters, name))).argmin())
        reach = 2 if len(values) > 8 else 1
        near = sorted(values[max(at - reach, 0) : at + reach + 1], key=lambda value: abs(value - values[at]))
        first, *others = (replace(parameters, **{name: value}) for value in near)
        best = min(others, key=known_cost)
        parameters = best if known_cost(best) < known_cost(first) - LEAST_GAIN else first
    return parameters


def true_speakers(stretches, truth):
    """Whose each stretch mostly is. The purest choose first, and two at once are not one person."""
    found = {}
    for stretch in sorted(stretches, key=lambda stretch: -stretch.seconds / (stretch.end - stretch.start)):
        shared = defaultdict(float)
        for start, end, name in truth:
            shared[name] += max(min(end, stretch.end) - max(start, stretch.start), 0)
        for other, name in found.items():
            shared[name] -= max(min(other.end, stretch.end) - max(other.start, stretch.start), 0)
        if shared[name := max(shared, key=shared.get)] > 0:
            found[stretch] = name
    return found


def labelled_frames(features_of, segmenter, meetings):
    """Features, and whether anyone speaks, in windows of both paces.

    One track can only be cut in pauses, so there it is left open whether a pause within a turn is speech.
    """
    features, speech = [], []
    for meeting in meetings:
        spoken = np.zeros(len(meeting.frames), bool)
        for start, end, _ in meeting.turns:
            spoken[round(start * FRAME_RATE) : round(end * FRAME_RATE)] = True
        heard = spoken & (np.roll(meeting.frames.log_odds, -speech_model.VAD_DELAY) > 0)
        pauses = spoken & ~heard & ndimage.grey_closing(heard, round(LONGEST_PAUSE_SECONDS * FRAME_RATE))
        used, step = ~pauses | (segmenter.tracks > 1), segmenter.offline.window
        for end, pace in product(range(step, len(spoken), step), (segmenter.offline, segmenter.live)):
            span = slice(end - pace.window, end)
            features.append(features_of(meeting.frames[span])[used[span]][::4])
            speech.append(spoken[span][used[span]][::4])
    return np.concatenate(features), np.concatenate(speech)


def fit_speech_model(features, speech, seed):
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    model = MLPClassifier([SPEECH_UNITS], alpha=SPEECH_DECAY, batch_size=512, tol=1e-3, random_state=seed)
    model.fit((features - mean) / deviation, speech)
    (entry, exit), (entry_bias, exit_bias) = model.coefs_, model.intercepts_
    entry = entry / deviation[:, None]
    return speech_model.SpeechModel(entry, entry_bias - mean @ entry, exit[:, 0], exit_bias.item())


def fit_speech_models(network, meetings, seed):
    segmenter = NetworkSegmenter(network)
    models = speech_model.SpeechModels(
        fit_speech_model(*labelled_frames(speech_model.speech_features, VadSegmenter, meetings), seed),
        fit_speech_model(*labelled_frames(segmenter.features, segmenter, meetings), seed),
    )
    speech_model.FITTED.write_bytes(pack(models))
    speech_model.speech_models.cache_clear()


def rounded(weights):
    return tuple(round(weight, 3) for weight in weights.tolist())


def fit_timbre(meetings):
    """Linear discriminant analysis within each meeting."""
    segmenter, between, within, means = VadSegmenter(), 0, 0, []
    for meeting in meetings:
        stream = SegmentStream(segmenter, segmenter.offline)
        stretches = [
            Stretch(
                s.start / FRAME_RATE,
                s.end / FRAME_RATE,
                0,
                0,
                worth(s),
                None,
                timbre.spectrum_statistics(s.frames),
            )
            for s in stream.push(meeting.frames) + stream.finish()
        ]
        if not (owners := true_speakers(stretches, meeting.turns)):
            continue
        values, seconds, names = map(
            np.array, zip(*((s.timbre, s.seconds, n) for s, n in owners.items()), strict=True)
        )
        means.append(np.average(values, 0, seconds))
        for own in (names == name for name in np.unique(names)):
            mean = np.average(values[own], 0, seconds[own])
            within += (values[own] - mean).T * seconds[own] @ (values[own] - mean)
            between += np.outer(mean - means[-1], mean - means[-1]) * min(seconds[own].sum(), 10)
    axes = linalg.eigh(between, within / within.diagonal().mean() + 0.02 * np.eye(len(within)))[1]
    space = timbre.TimbreSpace(np.mean(means, axis=0), axes[:, -TIMBRE_AXES:].astype(np.float32))
    timbre.FITTED.write_bytes(pack(space))
    timbre.fitted_space.cache_clear()


def draw_pairs(names, rng):
    """Two runs of one person's stretches or of two people's, from single stretches to minutes, as rows."""
    for _ in range(5 * len(names)):
        sides, chosen = np.zeros((2, len(names)), bool), rng.choice(names, 2)
        for side, name in zip(sides, chosen, strict=True):
            if len(free := ((names == name) & ~sides[0]).nonzero()[0]):
                length = int(len(free) ** max(rng.uniform(-0.5, 1), 0))
                side[free[rng.integers(len(free) - length + 1) :][:length]] = True
        if sides.any(axis=1).all():
            yield sides, chosen[0] == chosen[1]


def fit_voice_weights(owners, parameters, grid, rng):
    meetings, same = [], []
    for owner in owners:
        stretches = sorted((s for s in owner if not s.overlapped), key=lambda stretch: stretch.start)
        if pairs := list(draw_pairs(np.array([owner[stretch] for stretch in stretches]), rng)):
            meetings.append((stretches, np.array([sides for sides, _ in pairs], np.float32)))
            same += [is_same for _, is_same in pairs]
    seconds = np.concatenate(
        [sides @ [stretch.seconds for stretch in stretches] for stretches, sides in meetings]
    )

    def fit(parameters):
        pooled = (unit(sides @ scoring.Centring(own, parameters).vectors(own)) for own, sides in meetings)
        cosines = np.concatenate([np.vecdot(pairs[:, 0], pairs[:, 1]) for pairs in pooled])
        features = np.transpose(scoring.voice_features(cosines, *seconds.T, parameters.half_reliable_seconds))
        model = LogisticRegression(
            C=100, fit_intercept=False, class_weight="balanced", solver="newton-cholesky"
        )
        return log_loss(same, model.fit(features, same).predict_proba(features)), rounded(model.coef_[0])

    parameters = descend(lambda parameters: fit(parameters)[0], parameters, grid)
    loss, weights = fit(parameters)
    print(f"  pairs: log loss {loss:.3f}")
    return replace(parameters, voice_weights=weights)


def fit_link_weights(owners, parameters):
    """What the segmenter adds to the embeddings, and to the odds that any two stretches are one person's."""
    features, same, any_two = [], [], []
    for owner in filter(None, owners):
        stretches = list(owner)
        vectors = unit(scoring.Centring(stretches, parameters).vectors(stretches))
        for a, b in scoring.neighbours(stretches):
            earlier, later, cosine = stretches[a], stretches[b], vectors[a] @ vectors[b]
            llr = scoring.voice_llrs(cosine, np.array(earlier.seconds), later.seconds, parameters)
            features.append([*scoring.link_features(earlier, later), llr])
            same.append(owner[earlier] == owner[later])
        any_two += [a == b for a, b in combinations(owner.values(), 2)]
    weights = LogisticRegression(fit_intercept=False, max_iter=1000).fit(features, same).coef_[0, :-1]
    weights[list(scoring.LINK_CONSTANTS)] -= np.log(np.mean(any_two) / (1 - np.mean(any_two)))
    return replace(parameters, link_weights=rounded(weights))


def embed(identifier, meeting):
    names = {member.id: member.name for member in identifier.members if member.name in meeting.library}
    diarizer = Diarizer(identifier.narrowed(names), parameters=Parameters())
    diarizer.push([meeting.frames])
    diarizer.interrupt()
    return diarizer


def measure(diarizers, meetings, parameters):
    """The errors, the naming, and the mean miscount of people."""
    errors, namings, miscounts = [], [], []
    for diarizer, meeting in zip(diarizers, meetings, strict=True):
        diarizer.namer.parameters = parameters
        for stretch in diarizer.stretches:
            stretch.stranger = None
        found = labelled(diarizer.timeline().turns)
        errors.append(diarization_errors(meeting.turns, found))
        miscounts.append(miscount(meeting.turns, found))
        if meeting.library:
            namings.append(naming(meeting.turns, found, meeting.library))
    return Errors.total(errors), Naming.total(namings), np.mean(miscounts)


def cost_of(errors, names, miscounted):
    wrong, unnamed = names.misnamed + names.guests_named, names.enrolled - names.named
    naming_cost = (WRONG_NAME_COST * wrong + NO_NAME_COST * unnamed) / errors.speech
    return errors.rate + naming_cost + MISCOUNT_COST * miscounted


def fit(identifier, diarizers, meetings, rng):
    owners = [true_speakers(d.stretches, m.turns) for d, m in zip(diarizers, meetings, strict=True)]
    # The speaker network ignores a room well enough, and adapting it more splits those who talk most.
    grid = SCORE_GRID if identifier.networks.speaker else SCORE_GRID | ADAPTATION_GRID
    parameters = fit_link_weights(owners, fit_voice_weights(owners, Parameters(), grid, rng))
    parameters = descend(lambda tried: cost_of(*measure(diarizers, meetings, tried)), parameters, GRID)
    errors, names, miscounted = measure(diarizers, meetings, parameters)
    print(f"  error {errors.rate:.1%}, miscount {miscounted:.2f},", end=" ")
    print("named {:.1f}%, misnamed {:.1f}%, guests named {:.1f}%".format(*names.percentages))
    return parameters


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--cache", type=Path, metavar="FILE", help="keep the networks' outputs for the next run"
    )
    options = parser.parse_args()
    speech, enrollments = read_voices(options.corpus)
    meetings = list(simulate_meetings(options.corpus, speech, enrollments, options.seed))
    print(f"{len(meetings)} meetings, {sum(len(m.frames) for m in meetings) / FRAME_RATE / 60:.0f} minutes")
    fitted = {}
    with tempfile.TemporaryDirectory() as folder, Recognizer(Path(folder), neural=False) as recognizer:
        memory = Memory(options.cache or Path(folder) / "outputs")
        speaker, segmentation = memory.networks(options.networks)
        recognizer.enroll_many({name: [samples] for name, samples in enrollments.items()})
        fit_speech_models(segmentation, meetings, options.seed)
        fit_timbre(meetings)
        for embedder, segmenter in product((None, speaker), (None, segmentation)):
            recognizer.use_networks(Networks(speaker=embedder, segmentation=segmenter))
            print(key := key_of(recognizer.networks), flush=True)
            identifier = recognizer.identifier()
            diarizers = [embed(identifier, meeting) for meeting in meetings]
            memory.save()
            fitted[key] = asdict(fit(identifier, diarizers, meetings, np.random.default_rng(options.seed)))
    FITTED.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
