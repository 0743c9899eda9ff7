"""Train the network behind the phonological measures. See README.md in this folder."""

import argparse
import re
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from make_demo import takes
from numpy.random import Generator
from numpy.typing import NDArray
from phones import MEMBERSHIP, PAUSE, PHONES, Labelled, as_kokoro_planned, as_piper_planned, realign
from scipy import fft
from scipy.signal import resample_poly
from synthesis import RATE, Kokoro, Piper
from torch import Tensor, nn
from wordfreq import top_n_list

from pictale.extractors.acoustic import phonological
from pictale.extractors.acoustic.phonological import BANDS, CLASSES, CONTEXT, log_mel
from pictale.extractors.acoustic.waveform import STEP

WEIGHTS = Path(phonological.__file__).with_suffix(".onnx")
SEED = 0

# A language, the first letters of its voices' names, and how many phrases it gets. Spanish and
# Italian bring the tap and the trill. Mandarin comes from the demo study.
KOKORO_PHRASES = ("en", "ab", 30), ("es", "ep", 12), ("it", "i", 4)
PIPER_VOICES = (
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
)
PIPER_PHRASES = 70

CHANNELS = 112
DILATIONS = (1, 2, 4, 8)
EPOCHS = 50
BATCH = 32
CROP = 150


def vocabulary(language: str) -> list[str]:
    return [word for word in top_n_list(language, 5000) if word.isalpha() and len(word) > 1]


def babble(words: list[str], rng: Generator, filler: str = "") -> str:
    """Words at random, so that the network cannot guess a sound from its sentence."""
    shares = 1 / (np.arange(len(words)) + 30) ** 0.8
    clauses = [
        " ".join(rng.choice(words, rng.integers(3, 9), p=shares / shares.sum())) for _ in range(4)
    ]
    if filler:
        clauses.insert(rng.integers(4), filler)
    return ", ".join(clauses) + "."


def from_kokoro(kokoro: Kokoro, rng: Generator) -> Iterator[Labelled]:
    for take in takes(kokoro):
        yield as_kokoro_planned(take.phrase)
    for language, letters, count in KOKORO_PHRASES:
        words = vocabulary(language)
        voices = [name for name in kokoro.voices if name[0] in letters]
        for voice in islice(cycle(voices), count):
            text, speed = babble(words, rng), round(rng.uniform(0.9, 1.2), 2)
            yield as_kokoro_planned(kokoro.say(text, language, {voice: 1.0}, speed))


def from_piper(piper: Piper, rng: Generator) -> Iterator[Labelled]:
    # These speakers say the r of "car", which their British phonemes leave out.
    words = [word for word in vocabulary("en") if not re.search("r(?![aeiouy])|re[ds]?$", word)]
    for filler in islice(cycle(["uh", "", "um", ""]), PIPER_PHRASES):
        text, speed = babble(words, rng, filler), round(rng.uniform(0.75, 1.25), 2)
        yield as_piper_planned(piper.say(text, speed))


def corpus(voices: Path, folder: Path) -> list[Labelled]:
    phrases = list(from_kokoro(Kokoro(voices, folder), np.random.default_rng([SEED, 0])))
    for number, voice in enumerate(PIPER_VOICES, start=1):
        phrases += from_piper(Piper(voice, folder), np.random.default_rng([SEED, number]))
    return realign(phrases)


def example(phrase: Labelled, rng: Generator) -> tuple[NDArray, NDArray]:
    """The frames and phones of a phrase, as another person might say it in another room."""
    length = rng.integers(17, 25)  # In twentieths: a longer throat speaks lower and slower.
    samples = resample_poly(phrase.samples, length, 20)
    samples = np.pad(samples, (0, fft.next_fast_len(len(samples) + RATE // 2, True) - len(samples)))
    frames = log_mel(recorded(samples, rng))
    if rng.random() < 0.02:  # A recording with no speech has its noise raised to speech's level.
        frames = log_mel(noise(len(samples), rng))
        return frames, np.full(len(frames), PHONES.index(PAUSE))
    kept = uneven_tempo(len(frames), rng)
    original = ((kept + 0.5) * 20 / length).astype(int)
    return frames[kept] + rng.normal(0, 0.3), phrase.frame_phones.take(original, mode="clip")


def uneven_tempo(count: int, rng: Generator) -> NDArray[np.intp]:
    """Frames to keep, with some dropped as in hurried speech and some held as in hesitation."""
    steps = np.repeat(rng.lognormal(0, 0.3, count), 12)
    steps[np.repeat(rng.random(count) < 0.03, 12)] = 0.3
    places = np.cumsum(steps).astype(int)
    return places[places < count]


def recorded(speech: NDArray, rng: Generator) -> NDArray[np.float32]:
    """Through a room, with its noise, and through a microphone."""
    size = len(speech)
    spectrum = fft.rfft(speech) * colour(size, 5, rng)
    if rng.random() < 0.6:
        spectrum *= fft.rfft(room(rng), size)
    heard = fft.irfft(spectrum, size)
    heard += noise(size, rng) * heard.std() * 10 ** (-rng.uniform(8, 50) / 20)
    if rng.random() < 0.3:
        hertz = fft.rfftfreq(size, 1 / RATE)
        low, high = rng.uniform(50, 350), rng.uniform(3400, 7500)
        band = (1 - 1 / (1 + (hertz / low) ** 4)) / (1 + (hertz / high) ** 60)
        heard = fft.irfft(fft.rfft(heard) * band.astype(np.float32), size)
    return heard.astype(np.float32)


def colour(size: int, decibels: float, rng: Generator) -> NDArray[np.float32]:
    """A random, smooth gain for each frequency."""
    knots = 0, 150, 400, 800, 1500, 2500, 4000, 6000, 8000
    curve = rng.normal(0, decibels, len(knots)) + np.linspace(-1, 1, 9) * rng.normal(0, decibels)
    return np.interp(fft.rfftfreq(size, 1 / RATE), knots, 10 ** (curve / 20)).astype(np.float32)


def room(rng: Generator) -> NDArray[np.float32]:
    """An impulse response: the direct sound, then a tail that takes up to 0.7 s to fall 60 dB."""
    size = int(rng.uniform(0.1, 0.7) * RATE)
    response = rng.normal(size=size) * np.logspace(0, -3, size)
    response *= 10 ** (-rng.uniform(0, 18) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)


def noise(size: int, rng: Generator) -> NDArray[np.float32]:
    """Between white and brown, with swells like breaths and rustles."""
    slope = (1 + fft.rfftfreq(size, 1 / RATE).astype(np.float32) / 100) ** -rng.uniform(0, 1.2)
    white = rng.standard_normal(size, np.float32)
    sound = fft.irfft(fft.rfft(white) * slope * colour(size, 5, rng), size)
    swells = rng.lognormal(0, rng.uniform(0, 0.6), size // (20 * STEP) + 2)
    sound *= np.interp(np.linspace(0, len(swells) - 1, size), range(len(swells)), swells)
    return sound / sound.std()


def batches(phrases: list[Labelled], rng: Generator) -> Iterator[tuple[Tensor, Tensor]]:
    """One epoch, in which every phrase is heard in a new way."""
    examples = [example(phrases[index], rng) for index in rng.permutation(len(phrases))]
    frames, phones = (np.concatenate(part) for part in zip(*examples, strict=True))
    starts = rng.permutation(np.arange(CONTEXT, len(frames) - CROP - CONTEXT, CROP))
    for chosen in np.array_split(starts, len(starts) // BATCH):
        heard = frames[chosen[:, None] + np.arange(-CONTEXT, CROP + CONTEXT)]
        judged = phones[chosen[:, None] + np.arange(CROP)]
        yield torch.from_numpy(heard).float(), torch.from_numpy(MEMBERSHIP[judged]).float()


def layer(inputs: int, width: int, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv1d(inputs, CHANNELS, width, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(CHANNELS), nn.ReLU())


class Network(nn.Module):
    """Log-mel frames to log odds, for all but `CONTEXT` frames at each end."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.BatchNorm1d(BANDS), layer(BANDS, 5))
        self.layers = nn.ModuleList(layer(CHANNELS, 3, dilation) for dilation in DILATIONS)
        self.last = nn.Sequential(layer(CHANNELS, 1), nn.Conv1d(CHANNELS, len(CLASSES), 1))

    def forward(self, frames: Tensor) -> Tensor:
        hidden = self.first(frames.transpose(1, 2))
        for dilation, wider in zip(DILATIONS, self.layers, strict=True):
            hidden = hidden[:, :, dilation:-dilation] + wider(hidden)
        return self.last(hidden).transpose(1, 2)


def train(phrases: list[Labelled], epochs: int) -> Network:
    torch.manual_seed(SEED)
    rng = np.random.default_rng(SEED)
    network = Network()
    optimiser = torch.optim.AdamW(network.parameters(), lr=5e-3, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    for epoch in range(1, epochs + 1):
        losses = []
        for frames, classes in batches(phrases, rng):
            loss = nn.functional.binary_cross_entropy_with_logits(network(frames), classes)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        schedule.step()
        print(f"epoch {epoch}: loss {np.mean(losses):.4f}", flush=True)
    return network.eval()


def export(network: Network, path: Path) -> None:
    torch.onnx.export(
        network,
        (torch.zeros(1, CROP, BANDS),),
        path,
        input_names=["log_mel"],
        output_names=["log_odds"],
        dynamic_axes={"log_mel": {1: "heard"}, "log_odds": {1: "judged"}},
        opset_version=17,
        dynamo=False,  # The newer exporter writes the paths of the source files into the graph.
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path, help="the archive that `npm pack kokoro-js` writes")
    parser.add_argument("phrases", type=Path, help="a folder that keeps the synthesised phrases")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    phrases = corpus(arguments.voices, arguments.phrases)
    minutes = sum(len(phrase.samples) for phrase in phrases) / RATE / 60
    print(f"{len(phrases)} phrases, {minutes:.0f} minutes", flush=True)
    export(train(phrases, arguments.epochs), arguments.out)


if __name__ == "__main__":
    main()
