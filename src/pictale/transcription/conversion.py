"""Converts a Whisper model for CTranslate2, once, into the user's cache folder."""

import json
import re
import tempfile
from collections.abc import Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from pictale.errors import InputError
from pictale.runtime.pretrained import Pretrained
from pictale.runtime.progress import Progress
from pictale.transcription.whisper import trim_memory

_VERSION = 2
"""Raise it whenever the same model would be converted otherwise."""


def converted(model: Pretrained, progress: Progress) -> Path:
    """The folder that holds `model` in CTranslate2's format."""
    _require_whisper(model)
    if _is_converted(model.folder):
        return model.folder
    folder = user_cache_path("pictale") / "whisper" / f"{model.revision}-{_VERSION}"
    if not _is_converted(folder):
        progress.note(f"Converting {model.name} for fast transcription. This happens once.")
        _convert(model, folder)
        trim_memory()
    return folder


def _is_converted(folder: Path) -> bool:
    return (folder / "model.bin").exists()


def _require_whisper(model: Pretrained) -> None:
    try:
        config = json.loads((model.folder / "config.json").read_bytes())
    except ValueError as error:
        raise InputError(f"the config.json of {model.name} is not JSON: {error}") from None
    # A converted model no longer states its type, but only Whisper has tokens to suppress.
    if config.get("model_type") != "whisper" and "suppress_ids" not in config:
        raise InputError(
            f"{model.name} is not a Whisper model: give --asr one, such as openai/whisper-small"
        )
    if _is_converted(model.folder):
        _require_sound_conversion(model, config)


def _require_sound_conversion(model: Pretrained, config: Mapping[str, Any]) -> None:
    """CTranslate2 trusts the settings of someone else's conversion, and crashes on wrong ones."""
    tokenizer = model.folder / "tokenizer.json"
    if not (tokenizer.exists() and b"<|startoftranscript|>" in tokenizer.read_bytes()):
        raise InputError(f"{model.name} lacks tokenizer.json: copy it from the original model")
    last = max((layer for layer, _ in config.get("alignment_heads") or ()), default=None)
    with (model.folder / "model.bin").open("rb") as file:
        blocks = iter(partial(file.read, 2**24), b"")
        has_layer = any(f"decoder/layer_{last}/".encode() in block for block in blocks)
    if not has_layer:
        raise InputError(
            f"{model.name} was converted with alignment heads that it does not have: give --asr "
            "the original model, which pictale will convert"
        )


def _convert(model: Pretrained, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    tokenizer = model.tokenizer()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, suffix=".part") as scratch:
        part = Path(scratch) / "model"
        # Whisper was trained in half precision, so loading it so loses nothing and halves memory.
        converter = TransformersConverter(str(model.folder), load_as_float16=True)
        try:
            converter.convert(str(part), quantization="int8")
        except Exception as error:  # A damaged model fails in any of three libraries.
            raise InputError(f"{model.name} could not be converted: {error}") from error
        tokenizer.backend_tokenizer.save(str(part / "tokenizer.json"))
        _complete_config(part / "config.json", model, tokenizer.get_vocab())
        try:
            part.rename(folder)
        except OSError:
            if not _is_converted(folder):  # Or else another process finished first.
                raise


def _complete_config(path: Path, model: Pretrained, vocabulary: Mapping[str, int]) -> None:
    """Supply what generation_config.json gives, where it is absent or is another model's."""
    config, shape = (json.loads(x.read_bytes()) for x in (path, model.folder / "config.json"))
    layers, heads = shape["decoder_layers"], shape["decoder_attention_heads"]
    given = config.get("alignment_heads")
    # A distilled model often lists its teacher's heads, in layers that it does not have.
    if not given or any(layer >= layers or head >= heads for layer, head in given):
        config["alignment_heads"] = list(product(range(layers // 2, layers), range(heads)))
    languages = [n for token, n in vocabulary.items() if re.fullmatch(r"<\|[a-z]{2,3}\|>", token)]
    config["lang_ids"] = sorted(languages)
    for key in ("suppress_ids", "suppress_ids_begin"):
        config[key] = config.get(key) or []
    path.write_text(json.dumps(config))
