"""Reads a model's folder: its config and tokenizer at once, and its weights when asked."""

import inspect
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers.decoders import ByteLevel

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.cutting import cut, cut_class
from treeprobe._internal.models.descriptions import (
    caps_attention,
    has_tekken,
    head_bytes,
    is_mistral,
    shape_of,
    weight_bytes,
)
from treeprobe._internal.models.memory import is_out_of_memory, room_on, spread, ways_to_fit
from treeprobe._internal.running.warnings import counted, warn
from treeprobe._internal.storage.encoding import Encoding, Precision, untrained_seed

UNTRAINED_SEED = 0


class Checkpoint:
    def __init__(self, folder: Path, encoding: Encoding, remote_code: bool) -> None:
        self.folder, self.encoding, self.remote_code = folder, encoding, remote_code
        self._options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": remote_code}
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with self.explained():
            self.config: Any = transformers.AutoConfig.from_pretrained(folder, **self._options)
            self.config.use_cache = False
        _require_known_positions(self.config, encoding.model)
        if caps_attention(self.config.to_dict()):
            self.config._attn_implementation = "eager"  # in 5.17 and 5.18, SDPA drops the cap
        with self.explained("Its tokenizer does not load"), _passing_on_warnings(encoding.model):
            tokenizer = self._tokenizer()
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
        if untrained_seed(self.encoding) is not None:
            return dict(self.model().state_dict())
        file = self.folder / "model.safetensors"
        if not file.is_file() or (self.folder / "adapter_config.json").exists():
            return {}
        with self.explained():
            return load_file(file)

    def model(self) -> Any:
        return self.placed(None, "float32", [torch.device("cpu")])

    def _tokenizer(self) -> Any:
        """Older copies of Tekken split text by the wrong pattern, which transformers can mend.

        It would put that pattern into any large tokenizer, so it is asked only for Tekken.
        """
        described = self.config.to_dict()
        load = partial(transformers.AutoTokenizer.from_pretrained, self.folder, **self._options)
        if not is_mistral(described):
            return load()
        tokenizer: Any = load(fix_mistral_regex=False)
        if has_tekken(described) and isinstance(tokenizer.backend_tokenizer.decoder, ByteLevel):
            return load(fix_mistral_regex=True)
        return tokenizer

    def placed(
        self,
        blocks: int | None,
        precision: Precision,
        devices: Sequence[torch.device],
        with_head: bool = False,
    ) -> Any:
        """Its first blocks or all, ready to run on one device or spread over several.

        `with_head` leaves room for the language-model head on the first device.
        """
        dtype = torch.bfloat16 if precision == "bf16" else torch.float32
        with self.explained(), torch.device("meta"):
            empty = cut(self._random(), blocks)
        head = head_bytes(self.config.to_dict(), precision) if with_head else 0
        size, room = empty.num_parameters() * dtype.itemsize + head, room_on(devices)
        if size > sum(room.values()):
            place = "this machine" if "cpu" in room else counted(len(room), "GPU")
            raise TreeprobeError(
                f"{self.encoding.model} needs {size / 1e9:,.1f} GB for its weights, and there is "
                f"room for {sum(room.values()) / 1e9:,.1f} GB on {place}. "
                + ways_to_fit(devices[0], precision)
            )
        with self.explained():
            if (seed := untrained_seed(self.encoding)) is not None:
                # Drawn whole and in float32, so that the layer and precision change no draw.
                torch.manual_seed(UNTRAINED_SEED + seed)
                model = cut(self._random(), blocks)
                for weight in model.parameters():
                    weight.data = weight.data.to(dtype)
            else:
                model, loading = cut_class(type(empty), blocks).from_pretrained(
                    self.folder, config=empty.config, dtype=dtype, output_loading_info=True,
                    local_files_only=True,
                )  # fmt: skip
                if absent := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
                    raise ValueError(f"its files lack the weights {', '.join(absent[:3])}")
        model = (model.get_encoder() if self.config.is_encoder_decoder else model).eval()
        return spread(model, room, head) if devices[1:] else model.to(devices[0])

    def _random(self) -> Any:
        return transformers.AutoModel.from_config(
            deepcopy(self.config), dtype=torch.float32, trust_remote_code=self.remote_code
        )

    @contextmanager
    def explained(self, failure: str = "It does not load") -> Iterator[None]:
        name = self.encoding.model
        try:
            yield
        except SafetensorError as error:
            mend = "Copy them again."
            if self.folder.parent.name == "snapshots":
                revision = f"--revision {self.folder.name}"
                mend = (
                    f"Run: hf download {name} {revision} --include '*.safetensors' --force-download"
                )
            raise TreeprobeError(
                f"The weights of {name} in {self.folder} are damaged ({error}). {mend}"
            ) from error
        except Exception as error:  # each architecture fails in a way of its own
            if is_out_of_memory(error):
                raise
            if "trust_remote_code" in str(error):
                raise TreeprobeError(
                    f"{name} needs to run code of its own. If you trust it, set "
                    "'trust_remote_code: true' for this model in config.yaml."
                ) from error
            raise TreeprobeError(
                f"{name} cannot be used. {failure} from {self.folder}: {gist(error)}"
            ) from error


def weight_bytes_in(folder: Path, layer: int, precision: Precision) -> int:
    """An estimate. The head comes after the last layer, so any `layer` past that counts it too."""
    with suppress(OSError, ValueError):  # loading names the fault of a config that cannot be read
        described = json.loads((folder / "config.json").read_bytes())
        head = head_bytes(described, precision) if layer > shape_of(described)[0] else 0
        return weight_bytes(described, layer, precision) + head
    return 0


@contextmanager
def _passing_on_warnings(name: str) -> Iterator[None]:
    """The rest of transformers is silenced, but a tokenizer may say that its pieces are wrong."""

    def pass_on(record: logging.LogRecord) -> bool:
        warn(f"transformers says of {name}'s tokenizer: {' '.join(record.getMessage().split())}")
        return False

    logger = logging.getLogger("transformers.tokenization_utils_tokenizers")
    level = logger.level
    logger.setLevel(logging.WARNING)
    logger.addFilter(pass_on)
    try:
        yield
    finally:
        logger.removeFilter(pass_on)
        logger.setLevel(level)


def gist(error: Exception) -> str:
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
