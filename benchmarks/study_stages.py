"""The stages of `study.py`. Each is a process, and imports only what it needs.

python study_stages.py WORK STAGE ARGUMENT...
"""

import csv
import json
import os
import resource
import sys
import time
from pathlib import Path
from typing import Any

RATE = 16_000
BATCH = 8
ROW_OF_TASK = {
    "Finding speech": "Transcription",
    "Telling voices apart": "Transcription",
    "Detecting languages and transcribing": "Transcription",
    "Transcribing": "Transcription",
    "Features: acoustic": "Acoustic measures",
    "Features: speech": "Encoders",
    "Features: text": "Encoders",
    "Training": "Cross-validation",
}


def read(name: str) -> Any:
    return json.loads(Path(f"{name}.json").read_text())


def write(name: str, value: object) -> None:
    Path(f"{name}.json").write_text(json.dumps(value))


def manifest() -> list[dict[str, str]]:
    with Path("manifest.csv").open(encoding="utf-8", newline="") as file:
        return [row | {"wav": f"{number}.wav"} for number, row in enumerate(csv.DictReader(file))]


def batches(items: list[str]) -> list[list[str]]:
    return [items[start : start + BATCH] for start in range(0, len(items), BATCH)]


def prepare(asr: str) -> None:
    """Fetch the models, so that both sides have the same ones and neither is timed for it."""
    from pictale.recipe import DEFAULT
    from pictale.runtime.pretrained import fetch
    from pictale.runtime.progress import Progress
    from pictale.transcription.conversion import converted
    from pictale.transcription.speaker_encoder import weights, weights_file

    weights(weights_file())
    models = {
        "whisper": str(converted(fetch(asr), Progress())),
        "speech": str(fetch(DEFAULT.speech.encoder).folder),
        "text": str(fetch(DEFAULT.text.encoder).folder),
    }
    write("models", models | {"layer": DEFAULT.text.layer, "folds": DEFAULT.validation.folds})


def decode() -> None:
    """DisVoice reads only WAV files."""
    from scipy.io import wavfile

    from pictale import audio

    for row in manifest():
        wavfile.write(row["wav"], RATE, (audio.decode(Path(row["path"])) * 32767).astype("int16"))


def transcribe(cores: str) -> None:
    from faster_whisper import BatchedInferencePipeline, WhisperModel
    from faster_whisper.feature_extractor import FeatureExtractor

    from pictale import audio

    model = read("models")["whisper"]
    whisper = WhisperModel(model, "cpu", compute_type="int8", cpu_threads=int(cores))
    whisper.feature_extractor = FeatureExtractor(feature_size=whisper.model.n_mels)
    pipeline = BatchedInferencePipeline(whisper)
    texts = []
    for row in manifest():
        segments, _ = pipeline.transcribe(
            audio.decode(Path(row["wav"])),
            row.get("language") or None,
            beam_size=1,
            word_timestamps=True,
        )
        texts.append(" ".join(segment.text for segment in segments))
    write("texts", texts)


def measure(shard: str, shards: str) -> None:
    """DisVoice's four groups, for one core's share of the recordings."""
    import acoustic_disvoice
    import disvoice

    groups = [disvoice.Phonation, disvoice.Articulation, disvoice.Prosody, disvoice.Phonological]
    extractors = [group() for group in groups]
    for row in manifest()[int(shard) :: int(shards)]:
        write(row["wav"], acoustic_disvoice.measure(extractors, str(Path(row["wav"]).resolve())))


def embed() -> None:
    import torch
    import transformers
    from scipy.io import wavfile

    torch.set_grad_enabled(False)
    models = read("models")
    mels = transformers.AutoFeatureExtractor.from_pretrained(models["speech"])
    whisper = transformers.AutoModel.from_pretrained(models["speech"]).encoder
    speech = []
    for row in manifest():
        windows = torch.tensor(wavfile.read(row["wav"])[1] / 32768).split(30 * RATE)
        inputs = mels([w.numpy() for w in windows], sampling_rate=RATE, return_tensors="pt")
        frames = whisper(inputs.input_features).last_hidden_state.flatten(0, 1)
        frames = frames[: sum(map(len, windows)) * 50 // RATE]
        speech.append(torch.cat([frames.mean(0), frames.std(0)]).tolist())
    tokenizer = transformers.AutoTokenizer.from_pretrained(models["text"])
    bert = transformers.AutoModel.from_pretrained(models["text"], num_hidden_layers=models["layer"])
    text = []
    for batch in batches(read("texts")):
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        real = inputs.attention_mask[..., None]
        text += ((bert(**inputs).last_hidden_state * real).sum(1) / real.sum(1)).tolist()
    write("embeddings", [a + b for a, b in zip(speech, text, strict=True)])


def validate(cores: str) -> None:
    """Logistic regression, with its penalty chosen in inner folds. All folds keep people whole."""
    import numpy as np
    from joblib import Parallel, delayed
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rows = manifest()
    x = np.hstack([read("embeddings"), [list(read(row["wav"]).values()) for row in rows]])
    x[np.isinf(x)] = np.nan
    y = np.array([row["label"] != "NC" for row in rows])
    people = np.array([row["participant"] for row in rows])

    def folds(most: int, among: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        smaller_side = min(len(set(people[among][y[among] == side])) for side in (True, False))
        splitter = StratifiedGroupKFold(min(most, smaller_side))
        return list(splitter.split(among, y[among], people[among]))

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000))
        grid = {"logisticregression__C": [0.001, 0.01, 0.1, 1]}
        search = GridSearchCV(model, grid, scoring="neg_brier_score", cv=folds(5, train))
        return search.fit(x[train], y[train]).predict_proba(x[test])[:, 1]

    outer = folds(read("models")["folds"], np.arange(len(y)))
    predicted = Parallel(int(cores))(delayed(predict)(*fold) for fold in outer)
    probability = np.concatenate(predicted)[np.argsort(np.concatenate([t for _, t in outer]))]
    by_person = [(y[people == p][0], probability[people == p].mean()) for p in set(people)]
    write("validate", roc_auc_score(*zip(*by_person, strict=True)))


def evaluate(asr: str) -> None:
    """All of pictale, from the audio to the report."""
    import pictale
    from pictale.runtime.progress import Progress

    stages = {}

    class Stopwatch(Progress):
        def update(self, task: str, done: int, total: int) -> None:
            if done == 0:
                self.start = time.perf_counter()
            if done == total and (row := ROW_OF_TASK.get(task)):
                seconds = stages.get(row, [0])[0] + time.perf_counter() - self.start
                stages[row] = seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20

    options = {"asr": asr, "transcripts": "auto", "cache": "cache", "device": "cpu"}
    pictale.evaluate("manifest.csv", "out", progress=Stopwatch(), **options)
    auc = read("out/metrics")["participant"]["auc"]["value"]
    write("evaluate", {"stages": stages, "auc": auc})


if __name__ == "__main__":
    work, stage, *arguments = sys.argv[1:]
    os.chdir(work)
    globals()[stage](*arguments)
