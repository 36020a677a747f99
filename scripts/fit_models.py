from pathlib import Path
from typing import Any

from treeprobe.stats.analysis import analyse_study


def main(distances: Path, fits: Path, coefficients: Path, **settings: Any) -> None:
    analyse_study(distances, fits, coefficients, **settings)
