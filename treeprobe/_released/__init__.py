"""Keeps the modules of earlier releases importable.

Each row of `MODULES` says where a module's names are now. Those that the present design no
longer needs are thin wrappers in this folder, and each names what replaces it.
"""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

MODULES = {
    "core.brackets": ["core._language.constituency_trees"],
    "core.columns": ["core._design.columns"],
    "core.cost": ["core._running.cost"],
    "core.encoding": ["core._stored.encoding"],
    "core.files": ["core._stored.atomic", "core._stored.hashes", "core._stored.stamps"],
    "core.formula": ["core._design.formula"],
    "core.hdf5": ["core._user_files.hdf5"],
    "core.job": ["core._running.jobs"],
    "core.locks": ["core._running.locks", "_released.locks"],
    "core.numbers": ["core._user_files.numbers"],
    "core.parquet": ["core._stored.parquet"],
    "core.probe": ["core._stored.probes"],
    "core.progress": ["core._running.progress"],
    "core.schema": ["core._user_files.validation"],
    "core.sentences": ["core._language.sentences"],
    "core.sheets": ["core._user_files.sheets"],
    "core.sources": ["core._user_files.conditions"],
    "core.targets": ["core._language.targets"],
    "core.text_files": ["core._user_files.decoding", "core._user_files.yaml_files"],
    "core.trees": ["core._language.dependency_trees"],
    "core.vectors": ["core._stored.vectors"],
    "core.verdicts": ["core._findings.thresholds"],
    "core.words": ["core._language.words"],
    "plan.config": ["_project.config"],
    "plan.fingerprints": ["core._stored.hashes", "plan._code"],
    "plan.models": ["_project.models"],
    "plan.paths": ["_project.paths"],
    "plan.probes": ["_project.probes"],
    "plan.project": ["_project.project"],
    "plan.steps": ["_released.steps"],
    "plan.study": ["_project.study"],
    "plan.study_schema": ["core._design.study", "_project.study_keys", "_released.study_schema"],
    "plan.sweeps": ["_project.sweeps"],
    "plan.treebanks": ["_project.treebanks"],
    "plan.wiring": ["plan._snakemake", "_released.wiring"],
    "report.study": ["_released.report"],
    "report.sweep": ["report._sweep", "_released.report"],
    "report.verdicts": ["report._verdicts", "_released.report"],
    "report.wording": ["core._findings.thresholds", "report._wording", "_released.wording"],
    "scoring.evaluation": ["scoring._evaluation", "_released.scoring"],
    "scoring.pairs": ["scoring._pairs", "_released.scoring"],
    "stats.analysis": [
        "stats._analysis",
        "stats._own_formula",
        "stats._coefficients",
        "_released.stats",
    ],
    "stats.collect": ["_released.stats"],
    "stats.contrasts": ["stats._means", "stats._corrections", "_released.stats"],
    "stats.controls": ["stats._controls", "_released.stats"],
    "stats.explanations": ["stats._explanations", "_released.stats"],
    "stats.recovery": ["stats._recovery", "_released.stats"],
    "stats.scrutiny": ["stats._scrutiny", "_released.stats"],
    "stats.verdicts": ["_released.stats"],
}


class Importer:
    """For `sys.meta_path`. Where two homes have a name, the later one's is taken."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, rest = name.partition(".")
        is_ours = package == "treeprobe" and rest in MODULES
        return ModuleSpec(name, self) if is_ours else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        names = MODULES[module.__name__.removeprefix("treeprobe.")]
        homes = [importlib.import_module(f"treeprobe.{name}") for name in names]
        if len(homes) == 1:  # the module itself, so that setting one of its limits has effect
            sys.modules[module.__name__] = homes[0]
        for home in homes:
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("__")})
