"""What holds where a study, a config, a command or a call does not say."""

from typing import Final

from treeprobe._internal.design.columns import CONDITION, SQUARED_DISTANCE

# The probe of Kennedy's study, which ships.
MODEL: Final = "bert-large-cased"
LAYER: Final = 17
SHIPPED_RANK: Final = 1024

# For any other language than English.
MULTILINGUAL_MODEL: Final = "bert-base-multilingual-cased"
MULTILINGUAL_TREEBANK: Final = "multilingual"

# Training, by Hewitt and Manning's recipe.
TREEBANK: Final = "ewt"
RANK: Final = 128  # wider probes score no better, and take five times as long to train
EPOCHS: Final = 40
BATCH_SENTENCES: Final = 20
LEARNING_RATE: Final = 0.001
HEAD_WEIGHT: Final = 1.0  # of the head loss, where it is asked for; chosen on dev

SURPRISAL_MODEL: Final = "gpt2"

RESPONSE: Final = SQUARED_DISTANCE
FORMULA: Final = f"{RESPONSE} ~ {CONDITION}"
CODING: Final = "simple"
