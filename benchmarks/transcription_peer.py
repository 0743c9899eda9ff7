"""The peer in `transcription.py`: faster-whisper at its fastest, as a process of its own.

python benchmarks/transcription_peer.py CONVERTED_MODEL DEVICE THREADS OUT AUDIO...
"""

import json
import sys
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor

from pictale.audio import decode  # faster-whisper's own reader fails under PyAV 19.


def main(model: str, device: str, threads: str, out: str, *recordings: str) -> None:
    if device == "cuda":  # Only then, since the import also tunes CTranslate2 for the CPU.
        from pictale.transcription import cuda

        cuda.is_chosen(device)  # It finds the cuBLAS that pip installed.
    kind = "float16" if device == "cuda" else "int8"
    whisper = WhisperModel(model, device, compute_type=kind, cpu_threads=int(threads))
    whisper.feature_extractor = FeatureExtractor(feature_size=whisper.model.n_mels)
    pipeline = BatchedInferencePipeline(whisper)
    Path(out).mkdir(parents=True, exist_ok=True)
    for recording in map(Path, recordings):
        segments, info = pipeline.transcribe(decode(recording), beam_size=1, word_timestamps=True)
        segments = list(segments)
        result = {
            "language": info.language,
            "text": " ".join(segment.text for segment in segments),
            "words": [
                {"text": word.word, "start": word.start, "end": word.end}
                for segment in segments
                for word in segment.words
            ],
        }
        (Path(out) / f"{recording.stem}.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
