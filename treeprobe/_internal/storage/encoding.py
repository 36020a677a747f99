"""What determines a word's vector. Vectors and probes both record it."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from pydantic import PlainSerializer

from treeprobe._internal.errors import TreeprobeError

Device = Literal["auto", "cpu", "cuda", "mps"]
Storage = Literal["float32", "float16"]
Pooling = Literal["mean", "first", "last"]
Precision = Literal["float32", "int8", "bf16", "tf32"]  # of a model's linear layers
Tokenization = Literal["standard", "wordpiece"]
Variant = str  # pretrained, decay0, proj0, or one of UNTRAINED
UNTRAINED = ("untrained", *(f"untrained{number}" for number in range(2, 21)))
CHECKPOINT_MARK = "@"  # as in pythia-70m@step1000


@dataclass(frozen=True)
class Encoding:
    model: str
    revision: str = ""
    layer: int = 0
    pooling: Pooling = "mean"
    tokenization: Tokenization = "standard"
    token_type: int = 0
    variant: Variant = "pretrained"
    start_token: bool | None = None  # None: the tokenizer's own special tokens, whatever they are
    # True: text that has no spaces gets one wherever a piece would span two of its words.
    respaced: bool | None = None

    def plain(self) -> dict[str, Any]:
        """For files and hashes, which a setting that is not in use must leave as they were."""
        return {key: value for key, value in asdict(self).items() if value is not None}

    def require_same(self, vectors: "Encoding", probe_name: str, vectors_name: str) -> None:
        """Refuse to apply a probe with this encoding to vectors with another."""
        mine, theirs = asdict(self), asdict(vectors)
        differences = [
            f"{key} is {_said(mine[key])} for the probe and {_said(theirs[key])} for the vectors"
            for key in mine
            # An imported probe does not know its model's revision, nor an old one its spacing.
            if mine[key] != theirs[key] and (mine[key] or key not in ("revision", "respaced"))
        ]
        if differences:
            raise TreeprobeError(
                f"{probe_name} does not fit {vectors_name}: {'; '.join(differences)}. "
                "Use the probe's own settings, or train a probe for these vectors."
            )


def split_checkpoint(model: str) -> tuple[str, str]:
    """A model's name without its checkpoint, and that checkpoint's, if it has one."""
    base, plus, suffix = model.partition("+")
    base, _, checkpoint = base.partition(CHECKPOINT_MARK)
    return base + plus + suffix, checkpoint


def _said(value: object) -> object:
    return "left to the tokenizer" if value is None else value


def untrained_seed(encoding: Encoding) -> int | None:
    """What draws an untrained model's weights; None for any other."""
    return UNTRAINED.index(encoding.variant) if encoding.variant in UNTRAINED else None


# As a job's setting, spelled as in files and hashes.
StoredEncoding = Annotated[Encoding, PlainSerializer(Encoding.plain)]
