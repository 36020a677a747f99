"""Recognises the figures and tables of a release that kept no list of them.

These are the names that it wrote, so they never change.
"""

import re
from pathlib import Path

TIMESTAMP = ".snakemake_timestamp"  # the workflow left one in each folder of a report
_PART = r"(-\d+|-pair\d+|-surprisal|-region\d+)*"
_NAMES = {
    "figures": r"(accuracy|both-measures|by-(checkpoint|layer|rank)|contrasts|controls|depths"
    r"|distances|loss|means|nulls|random-effects|recall|recovery|regions|residuals|theory|training"
    rf"|robustness(_unfiltered)?|tree(-missed|-recovered)?|verdicts){_PART}\.pdf",
    "tables": r"(accuracy|anova|attachments|best|(derived_)?(coefficients|variances)|constructions"
    r"|(formula_)?contrasts|contrasts_by_distance|controls|correlations|distances|explanations"
    r"|follow_ups|item_effects|left_out|means|model_rows|nulls|outcomes|over_training|scores"
    r"|recall-by-(length|relation)-\d+|recovery(_by_probe|_contrasts|_shares)?|verdicts"
    r"|robustness(_unfiltered)?|surprisal(_as_covariate|_means|_verdicts)?)\.csv",
    "paper": r"(anova|controls|explanations|(fixed|random)-effects|recovery|verdicts)"
    rf"{_PART}\.tex|refit(-formula)?{_PART}\.R|methods\.(tex|txt)|references\.bib",
}
_PICTURE = re.compile(r"(\d+)-(?:tree|depths|distances)\.(?:pdf|png)")


def unlisted_files(folder: Path) -> set[Path]:
    files = [path for path in folder.glob("*") if path.is_file()]
    own = set(filter(_is_picture, files))
    if folder.name in _NAMES and _is_of_report(folder):
        own |= {path for path in files if re.fullmatch(_NAMES[folder.name], path.name)}
    return own


def _is_of_report(folder: Path) -> bool:
    """The methods alone are not enough, as a user may have copied them to their own paper."""
    methods, rows = folder.parent / "paper/methods.txt", folder.parent / "tables/distances.csv"
    return (folder / TIMESTAMP).is_file() or (
        methods.is_file() and rows.is_file() and b"was run with treeprobe" in methods.read_bytes()
    )


def _is_picture(path: Path) -> bool:
    """Of `treeprobe parse`, which gave each sentence at least these four."""
    if not (match := _PICTURE.fullmatch(path.name)):
        return False
    names = (f"{match[1]}-{kind}.{end}" for kind in ("tree", "distances") for end in ("pdf", "png"))
    return all(path.with_name(n).is_file() for n in names) and b"Matplotlib" in path.read_bytes()
