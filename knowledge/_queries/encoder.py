"""Turns text into vectors with a local ONNX model. It needs the `embeddings` extra."""

import hashlib
import os
from pathlib import Path

from ...schemas._errors import InsightError
from ...storage._home import insight_home

# ONNX Runtime reads this as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

try:
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer, Truncation
except ImportError as error:
    raise InsightError(
        f"INSIGHT_EMBEDDINGS is set, but its packages are missing ({error}). "
        "Run `pip install '.[embeddings]'` in Insight's source folder, or unset it."
    ) from error

Vectors = np.ndarray

_MINILM = "minilm"
_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER = "tokenizer.json"
_MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 48
_FATAL_ONLY = 4


class Encoder:
    """The model that the user chose: `minilm`, which is downloaded once, or a folder."""

    def __init__(self, choice: str) -> None:
        self._choice = choice
        model, tokenizer = _minilm() if choice.lower() == _MINILM else _files_in(choice)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL_ONLY
        try:
            weights, vocabulary = model.read_bytes(), tokenizer.read_bytes()
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            raise self._unusable(error) from error
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._identity = hashlib.sha256(b"%d%b%b" % (_MAX_TOKENS, weights, vocabulary)).digest()

    def key_of(self, text: str) -> bytes:
        """The same for the same model and text, wherever they are."""
        return hashlib.sha256(self._identity + text.encode()).digest()

    def vector_of(self, text: str) -> Vectors:
        """The mean of the tokens' vectors, with length 1.

        Texts go one at a time, as a quantised model's result depends on the rest of a batch.
        """
        try:
            tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS))
            ids = np.array([tokens.ids], np.int64)
            known = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            given = {name: known[name] for name in known.keys() & self._inputs}
            output = np.asarray(self._session.run(None, given)[0], np.float32)
            total = output.reshape(-1, output.shape[-1]).sum(axis=0)
        except Exception as error:
            raise self._unusable(error) from error
        return total / (np.linalg.norm(total) or 1)

    def _unusable(self, error: Exception) -> InsightError:
        return InsightError(f"The embedding model {self._choice} cannot be used: {error}")


def _files_in(choice: str) -> tuple[Path, Path]:
    folder = Path(os.path.expanduser(choice))  # noqa: PTH111 - never raises
    # A relative path would be read from the working directory, which is the analysed repository.
    if not folder.is_absolute():
        raise InsightError(
            f'Set INSIGHT_EMBEDDINGS to "{_MINILM}" or to the absolute path of a model\'s folder, '
            f'not "{choice}".'
        )
    model = next(filter(os.path.isfile, (folder / name for name in _MODELS)), None)
    if model is None or not os.path.isfile(folder / _TOKENIZER):  # noqa: PTH113 - never raises
        raise InsightError(f"{folder} must hold {_TOKENIZER} and one of: {', '.join(_MODELS)}.")
    return model, folder / _TOKENIZER


def _minilm() -> tuple[Path, Path]:
    folder = insight_home() / "embeddings" / _MINILM
    for name in (_MODELS[0], _TOKENIZER):
        if not os.path.isfile(folder / name):  # noqa: PTH113 - never raises
            _download(name, folder)
    return _files_in(str(folder))


def _download(name: str, folder: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_XET_CACHE", str(folder / ".cache" / "xet"))
    try:
        from huggingface_hub import hf_hub_download

        hf_hub_download(_REPOSITORY, name, revision=_REVISION, local_dir=folder, token=False)
    except Exception as error:  # The network's, the disk's or the hub's.
        raise InsightError(
            f"{_REPOSITORY} could not be downloaded: {error}\n"
            "Try again, or set INSIGHT_EMBEDDINGS to a folder that holds a model."
        ) from error
