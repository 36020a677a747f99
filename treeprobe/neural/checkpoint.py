"""Reads a model's folder: its config and tokenizer at once, and its weights when asked."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file

from treeprobe.core._stored.encoding import Encoding, untrained_seed
from treeprobe.core.errors import TreeprobeError

UNTRAINED_SEED = 0


class Checkpoint:
    def __init__(self, folder: Path, encoding: Encoding, remote_code: bool) -> None:
        self._folder, self._encoding, self._remote_code = folder, encoding, remote_code
        self._options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": remote_code}
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with self._explained():
            self.config: Any = transformers.AutoConfig.from_pretrained(folder, **self._options)
            self.config.use_cache = False
        _require_known_positions(self.config, encoding.model)
        with self._explained("Its tokenizer does not load"):
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **self._options)
        if not getattr(tokenizer, "is_fast", False):
            raise TreeprobeError(
                f"{encoding.model} cannot be used: its tokenizer, {type(tokenizer).__name__}, does "
                "not say which characters each piece covers. Use a model with a tokenizer.json."
            )
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise TreeprobeError(f"{folder}: the model needs a tokenizer.json or vocabulary file.")
        self.tokenizer = tokenizer

    def weights(self) -> dict[str, torch.Tensor]:
        """The tensors by name, without importing the model's code. Empty if that is needed."""
        if untrained_seed(self._encoding) is not None:
            return dict(self.model().state_dict())
        file = self._folder / "model.safetensors"
        if not file.is_file() or (self._folder / "adapter_config.json").exists():
            return {}
        with self._explained():
            return load_file(file)

    def model(self) -> Any:
        with self._explained():
            if (seed := untrained_seed(self._encoding)) is not None:
                torch.manual_seed(UNTRAINED_SEED + seed)
                model = transformers.AutoModel.from_config(
                    self.config, dtype=torch.float32, trust_remote_code=self._remote_code
                )
            else:
                model, loading = transformers.AutoModel.from_pretrained(
                    self._folder, config=self.config, dtype=torch.float32,
                    output_loading_info=True, **self._options,
                )  # fmt: skip
                if absent := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
                    raise ValueError(f"its files lack the weights {', '.join(absent[:3])}")
            return model.get_encoder() if self.config.is_encoder_decoder else model

    @contextmanager
    def _explained(self, failure: str = "It does not load") -> Iterator[None]:
        name = self._encoding.model
        try:
            yield
        except MemoryError:
            raise
        except SafetensorError as error:
            mend = "Copy them again."
            if self._folder.parent.name == "snapshots":
                revision = f"--revision {self._folder.name}"
                mend = (
                    f"Run: hf download {name} {revision} --include '*.safetensors' --force-download"
                )
            raise TreeprobeError(
                f"The weights of {name} in {self._folder} are damaged ({error}). {mend}"
            ) from error
        except Exception as error:  # each architecture fails in a way of its own
            if "trust_remote_code" in str(error):
                raise TreeprobeError(
                    f"{name} needs to run code of its own. If you trust it, set "
                    "'trust_remote_code: true' for this model in config.yaml."
                ) from error
            raise TreeprobeError(
                f"{name} cannot be used. {failure} from {self._folder}: {_gist(error)}"
            ) from error


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:400] or type(error).__name__


def _require_known_positions(config: Any, name: str) -> None:
    """transformers 5 runs BERT's relative positions as absolute ones, and says nothing."""
    kind = getattr(config, "position_embedding_type", None) or "absolute"
    is_built_in = type(config).__module__.startswith("transformers.")
    is_read = "position_embedding_type" in inspect.signature(type(config)).parameters
    if kind != "absolute" and is_built_in and not is_read:
        raise TreeprobeError(
            f"{name} cannot be used: it has 'position_embedding_type: {kind}', which transformers "
            f"{transformers.__version__} ignores in a {config.model_type} model, so its vectors "
            "would be wrong. Use another model, or bring its vectors as 'hdf5'."
        )
