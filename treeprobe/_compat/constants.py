"""Constants of earlier releases that the library no longer needs."""

from treeprobe._internal.design import defaults

DEFAULT_MODEL = defaults.MODEL
