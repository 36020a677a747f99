"""The former names of two groups of keys. They are now `PairKeys` and `AnalysisKeys`."""

from treeprobe._internal.project.study_keys import AnalysisKeys, PairKeys

Pair, Analysis = PairKeys, AnalysisKeys
