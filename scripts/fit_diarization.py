"""Fits resources/diarization.json and timbre.npz on simulated meetings.

    python scripts/fit_diarization.py CORPUS NETWORKS

It reads only CORPUS/background, CORPUS/noise and CORPUS/training. NETWORKS is a folder with speaker.onnx and
segmentation.onnx. Run it again whenever the speech detector, an embedder or a calibration has been retrained.
"""

import argparse
import hashlib
import json
import shelve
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

from sid_desktop import Recognizer
from sid_desktop.arrayfile import pack
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.audio.degrade import Room, pick
from sid_desktop.audio.files import audio_files, read_audio
from sid_desktop.diarization import scoring, timbre
from sid_desktop.diarization.diarizer import Diarizer
from sid_desktop.diarization.parameters import FITTED, Parameters, key_of
from sid_desktop.diarization.stretch import Stretch, worth
from sid_desktop.diarization.turns import LONGEST_PAUSE_SECONDS
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.evaluation.diarization_error import Errors, diarization_errors, labelled, miscount
from sid_desktop.features import FRAME_RATE, Frames, extract
from sid_desktop.models.compensation import unit
from sid_desktop.neural.network import Network
from sid_desktop.neural.networks import Networks
from sid_desktop.neural.segmentation import SegmentationNetwork
from sid_desktop.segmentation.built_in import VadSegmenter
from sid_desktop.segmentation.network import NetworkSegmenter, local_speakers
from sid_desktop.segmentation.speech import speech_features, vad_log_odds
from sid_desktop.segmentation.stream import SegmentStream
from sid_desktop.training.devices import random_device
from sid_desktop.training.meetings import simulate, with_interludes, without_long_pauses

KINDS = ("network", "built-in")
PLAIN_MEETINGS, HARD_MEETINGS = 64, 32  # the hard have faint voices, other sounds, and often a poor line
LEAST_BYTES = 65_000  # of a voice's files: about 20 s
ENROLLED_SECONDS, ABSENT = 15, 9
CONFUSION_COST = 0.5  # beyond its error, as someone else's label is worse than none
MISCOUNT_COST = 0.03  # of a person too many or too few, in diarization error
TIMBRE_AXES = 24
SCORE_GRID = {"half_reliable_seconds": (0.5, 1, 2, 4, 8)}
ADAPTATION_GRID = {
    "centring": (0, 0.2, 0.4, 0.55),  # more would leave too little of a voice that has a recording to itself
    "timbre_weight": (0, 0.2, 0.4, 0.6),
}
GRID = {
    "merge_bias": tuple(np.arange(-8, 6.0).tolist()),
    "size_weight": (-1, -0.5, 0, 0.5, 1, 1.5),
    "link_share": (0, 0.5, 1, 1.5, 2),
    "newcomer_bias": (-6, -5, -4, -3, -2),
    "share_weight": (0, 0.5, 1),
    "least_voice_seconds": (1, 1.5, 2, 3, 4),
}


class Meeting(NamedTuple):
    frames: Frames
    turns: list
    library: list  # the names of those who count as enrolled


class Memory:
    """The networks' outputs, which take most of the time and depend on nothing that is fitted."""

    def __init__(self, path):
        self._shelf = shelve.open(str(path))  # noqa: SIM115

    def recall(self, function, values):
        key = function.__name__ + hashlib.sha1(np.ascontiguousarray(values)).hexdigest()
        if key not in self._shelf:
            self._shelf[key] = function(values)
        return self._shelf[key]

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
    """By name: what each says in meetings, and what the long ones enroll with."""
    folders = speaker_folders(corpus / "background") | speaker_folders(corpus / "training/voices")
    speech, enrollments = {}, {}
    for name, paths in folders.items():
        if sum(path.stat().st_size for path in paths) >= LEAST_BYTES:
            recordings = [without_long_pauses(read_audio(path)) for path in paths]
            speech[name] = join(recording / recording.std() for recording in recordings)
            if len(speech[name]) > 3 * ENROLLED_SECONDS * RATE:
                enrollments[name], speech[name] = np.split(0.05 * speech[name], [ENROLLED_SECONDS * RATE])
    return speech, enrollments


def simulate_meetings(corpus, speech, enrollments, numbers, seed):
    """The people of one meeting come from one source, and so are alike in language and equipment."""
    noises, sounds, rooms = (
        [read_audio(path, end=60) for path in audio_files(corpus / part)]
        for part in ("noise", "training/sounds", "training/rooms")
    )
    sources = defaultdict(list)
    for name in speech:
        sources["enrolled" if name in enrollments else name[:2]].append(name)
    groups = [names for names in sources.values() if len(names) > 2 * ABSENT]
    for number in numbers:
        rng = np.random.default_rng([seed, number])
        names = rng.permutation(sources["enrolled"] if number % 2 else pick(groups, rng)).tolist()
        size = pick((1, 2, 2, 3, 3, 4, 4, 4, 4, 5, 6), rng)
        voices = {name: np.roll(speech[name], rng.integers(len(speech[name]))) for name in names[:size]}
        room = Room.random(rng, noises, rooms)
        if number < PLAIN_MEETINGS:
            samples, truth = simulate(voices, pick((30, 60, 120, 240), rng), room, sounds, rng)
        else:
            uneven = simulate(voices, pick((30, 60), rng), room, sounds, rng, spread_db=9)
            samples, truth = with_interludes(uneven, room, sounds, rng)
            if rng.random() < 0.5:
                samples = (0.03 * random_device(rng)(samples / samples.std(), rng)).astype(np.float32)
        yield Meeting(
            extract(samples), truth, [name for name in names[1 : size + ABSENT] if name in enrollments]
        )


def descend(cost, parameters, grid, rounds=3):
    """One parameter at a time, each moves along its grid for as long as that helps."""
    costs = {}

    def cost_of(candidate):
        if candidate not in costs:
            costs[candidate] = cost(candidate)
        return costs[candidate]

    for _, (name, values) in product(range(rounds), grid.items()):
        at = int(np.abs(np.subtract(values, getattr(parameters, name))).argmin())
        reach = 2 if len(values) > 8 else 1
        near = sorted(values[max(at - reach, 0) : at + reach + 1], key=lambda value: abs(value - values[at]))
        parameters = min((replace(parameters, **{name: value}) for value in near), key=cost_of)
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


def fit_speech_weights(network, meetings):
    """The pauses that a turn bridges anyway are left out."""
    features, speech = [], []
    for meeting in meetings:
        spoken = np.zeros(len(meeting.frames), bool)
        for start, end, _ in meeting.turns:
            spoken[round(start * FRAME_RATE) : round(end * FRAME_RATE)] = True
        for start in range(0, len(spoken) - (length := NetworkSegmenter.offline.window), length):
            window, truth = meeting.frames[start : start + length], spoken[start : start + length]
            log_odds = local_speakers(network, window)[0] if network else vad_log_odds(window)
            heard, pause = truth & (log_odds > 0), round(LONGEST_PAUSE_SECONDS * FRAME_RATE)
            bridged = truth & ~heard & ndimage.grey_closing(heard, pause)
            features.append(speech_features(window, log_odds).T[~bridged][::5])
            speech.append(truth[~bridged][::5])
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return rounded(model.fit(np.concatenate(features), np.concatenate(speech)).coef_[0])


def rounded(weights):
    return tuple(round(weight, 3) for weight in weights.tolist())


def fit_timbre(speech_weights, meetings):
    """Linear discriminant analysis within each meeting."""
    segmenter, between, within, means = VadSegmenter(speech_weights), 0, 0, []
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
        stretches = sorted(owner, key=lambda stretch: stretch.start)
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


def embed(identifier, meeting, parameters):
    diarizer = Diarizer(identifier, parameters=parameters)
    diarizer.push([meeting.frames])
    diarizer.interrupt()
    return diarizer


def turns_with(diarizer, parameters):
    diarizer.parameters = parameters
    for stretch in diarizer.stretches:
        stretch.stranger = None
    return diarizer.timeline().turns


def measure(diarizers, meetings, parameters):
    """The errors, with "unknown" turns as missed speech, and the mean miscount of people."""
    errors, miscounts = [], []
    for diarizer, meeting in zip(diarizers, meetings, strict=True):
        found = labelled(turn for turn in turns_with(diarizer, parameters) if turn.stranger)
        errors.append(diarization_errors(meeting.turns, found))
        miscounts.append(miscount(meeting.turns, found))
    return Errors.total(errors), np.mean(miscounts)


def fit(recognizer, meetings, parameters, rng):
    recognizer.library.set_present([])
    diarizers = [embed(recognizer.identifier(), meeting, parameters) for meeting in meetings]
    owners = [true_speakers(d.stretches, m.turns) for d, m in zip(diarizers, meetings, strict=True)]
    # The speaker network ignores a room well enough, and adapting it more splits those who talk most.
    grid = SCORE_GRID if recognizer.networks.speaker else SCORE_GRID | ADAPTATION_GRID
    parameters = fit_link_weights(owners, fit_voice_weights(owners, parameters, grid, rng))

    def cost(parameters):
        errors, out = measure(diarizers, meetings, parameters)
        return errors.rate + MISCOUNT_COST * out + CONFUSION_COST * errors.confusion / errors.speech

    parameters = descend(cost, parameters, GRID)
    errors, out = measure(diarizers, meetings, parameters)
    print(f"  error {errors.rate:.1%}, confusion {errors.confusion / errors.speech:.1%}, miscount {out:.2f}")
    return parameters


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="keep the networks' outputs for the next run"
    )
    options = parser.parse_args()
    speech, enrollments = read_voices(options.corpus)
    meetings = list(
        simulate_meetings(
            options.corpus, speech, enrollments, range(PLAIN_MEETINGS + HARD_MEETINGS), options.seed
        )
    )
    print(f"{len(meetings)} meetings, {sum(len(m.frames) for m in meetings) / FRAME_RATE / 60:.0f} minutes")
    fit_timbre(fit_speech_weights(None, meetings), meetings)
    fitted = {}
    with tempfile.TemporaryDirectory() as folder, Recognizer(Path(folder), neural=False) as recognizer:
        speaker, segmentation = Memory((options.cache or Path(folder)) / "outputs").networks(options.networks)
        for segmenter in KINDS:
            print(f"{segmenter} segmenter")
            networks = Networks(segmentation=segmentation if segmenter == "network" else None)
            start = Parameters(fit_speech_weights(networks.segmentation, meetings))
            for embedder in KINDS:
                recognizer.use_networks(replace(networks, speaker=speaker if embedder == "network" else None))
                print(key := key_of(recognizer.networks))
                fitted[key] = asdict(fit(recognizer, meetings, start, np.random.default_rng(options.seed)))
    FITTED.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
