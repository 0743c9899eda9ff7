"""Which phone is spoken in each frame of a synthesised phrase, and which classes it belongs to."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from synthesis import Phrase

from pictale.extractors.acoustic.phonological import CLASSES, log_mel
from pictale.extractors.acoustic.waveform import STEP_SECONDS

PAUSE = "."
_VOCALIC = "iɪyɨᵻeɛæaɑɒɐʌəɜɚɔoɤʊujwɥ"
_CONSONANTAL = "pbtdkɡʧʤʦʣʨꭧfvθðszʃʒʂɕxhβɣʝmnŋɲlʎɾɹɻr"
MEMBERS = {
    "vocalic": _VOCALIC,
    "consonantal": _CONSONANTAL,
    "back": "aɑɒʌɔoɤʊuw",
    "anterior": "iɪyᵻeɛæjɥ",
    "open": "eɛæaɑɒɐʌəɜɚɔoɤ",
    "close": "iɪyɨᵻʊujwɥ",
    "nasal": "mnŋɲ",
    "stop": "pbtdkɡʧʤʦʣʨꭧ",
    "continuant": "fvθðszʃʒʂɕxhβɣʝʧʤʦʣʨꭧ",
    "lateral": "lʎ",
    "flap": "ɾɹɻ",
    "trill": "r",
    "voice": _VOCALIC + "bdɡʤʣvðzʒβɣʝmnŋɲlʎɾɹɻr",
    "strident": "fvθszʃʒʂɕʧʤʦʣʨꭧ",
    "labial": "pbfvβm",
    "dental": "tdθð",
    "velar": "kɡɣŋ",
    "pause": PAUSE,
}
PHONES = PAUSE + _VOCALIC + _CONSONANTAL
MEMBERSHIP = np.array([[phone in MEMBERS[name] for name in CLASSES] for phone in PHONES])

# Kokoro's own letters, and marks that are heard as a pause.
_SPELLINGS = {"A": "eɪ", "I": "aɪ", "O": "oʊ", "W": "aʊ", "Y": "ɔɪ", "T": "ɾ", "ᵊ": "ə", ",": PAUSE}
# How far, in frames, a phone may be moved from where it was planned, and its least length.
_SLACK = 15
_SHORTEST = 2


@dataclass(frozen=True)
class Labelled:
    """A phrase's phones in order, as places in `PHONES`, and which of them each frame lies in."""

    samples: NDArray[np.float32]
    phones: NDArray[np.intp]
    owners: NDArray[np.intp]

    @property
    def frame_phones(self) -> NDArray[np.intp]:
        return self.phones[self.owners]


def as_kokoro_planned(phrase: Phrase) -> Labelled:
    """Kokoro sounds each phoneme during the token before it, and the first just before its own."""
    starts = np.r_[phrase.edges[0] - 0.08, phrase.edges[:-2]]
    # An American "er" is one vowel.
    return _label(phrase.samples, re.sub("(?<=[ɜə])ɹ", "ː", phrase.phonemes), starts)


def as_piper_planned(phrase: Phrase) -> Labelled:
    """Piper's speakers are American, so two of its British vowels are spelt as they say them."""
    phonemes = re.sub("a(?![ɪʊ])", "æ", phrase.phonemes).replace("əʊ", "oʊ")
    phonemes = phonemes.replace("tʃ", "ʧː").replace("dʒ", "ʤː")
    return _label(phrase.samples, phonemes, phrase.edges[:-1])


def _label(samples: NDArray[np.float32], phonemes: str, starts: NDArray) -> Labelled:
    """A stress mark's time goes to the next phone; that of any other mark to the one before."""
    phones, onsets = [PAUSE], [0.0]
    for index, symbol in enumerate(phonemes):
        stressed = index > 0 and phonemes[index - 1] in "ˈˌ"
        for part, phone in enumerate(_SPELLINGS.get(symbol, symbol)):
            if phone in PHONES:
                phones.append(phone)
                onsets.append(starts[index] if part else starts[index - stressed])
    times = (np.arange(len(log_mel(samples))) + 0.5) * STEP_SECONDS
    owners = np.searchsorted(np.maximum.accumulate(onsets), times) - 1
    return Labelled(samples, np.array([PHONES.index(phone) for phone in phones]), owners)


def realign(phrases: list[Labelled], rounds: int = 3) -> list[Labelled]:
    """Move the planned boundaries to where the sound changes, by Viterbi training.

    The model of a phone is one Gaussian over single frames. With no view of time, it cannot learn
    a lag between the plan and the sound, as a network would.
    """
    spectra = [_centred(log_mel(phrase.samples)) for phrase in phrases]
    aligned = phrases
    for _ in range(rounds):
        labels = np.concatenate([phrase.frame_phones for phrase in aligned])
        model = LinearDiscriminantAnalysis(solver="lsqr").fit(np.concatenate(spectra), labels)
        aligned = [
            _align(plan, frames, model) for plan, frames in zip(phrases, spectra, strict=True)
        ]
    return aligned


def _centred(frames: NDArray) -> NDArray:
    """Take away the voice's mean spectrum."""
    return frames - frames[frames.max(axis=1) > -3].mean(axis=0)


def _align(plan: Labelled, frames: NDArray, model: LinearDiscriminantAnalysis) -> Labelled:
    likelihoods = np.zeros((len(frames), len(PHONES)))
    likelihoods[:, model.classes_] = model.decision_function(frames) - np.log(model.priors_)
    states = np.repeat(np.arange(len(plan.phones)), _SHORTEST)
    now = np.arange(len(frames))[:, None]
    early = np.searchsorted(plan.owners, states) - now
    late = now - np.searchsorted(plan.owners, states, side="right")
    strayed = np.maximum(np.maximum(early, late) - _SLACK, 0)
    return replace(plan, owners=states[_best_path(likelihoods[:, plan.phones[states]] - strayed)])


def _best_path(scores: NDArray) -> NDArray[np.intp]:
    """The state of each frame, on the best way from the first state to the last that skips none."""
    best = np.full(scores.shape[1] + 1, -np.inf)
    best[1] = 0
    advanced = np.zeros(scores.shape, bool)
    for frame in range(1, len(scores)):
        advanced[frame] = best[:-1] > best[1:]
        best[1:] = np.maximum(best[:-1], best[1:]) + scores[frame]
    path = np.full(len(scores), scores.shape[1] - 1)
    for frame in range(len(scores) - 1, 0, -1):
        path[frame - 1] = path[frame] - advanced[frame, path[frame]]
    return path
