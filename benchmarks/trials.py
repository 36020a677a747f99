"""Half a million trials in an Ibex results file, through `treeprobe fit` and through a study."""

import numpy as np
import pandas as pd
from measuring import Options, command, show

PEOPLE, ITEMS = 5000, 100
HEADINGS = "Received", "Participant", "Controller", "Item", "Condition", "Group", "RT"
STUDY = """\
stimuli: items.csv
people: {file: results, response: rt, transform: log, keep: rt > 100}
hypotheses: [hard > easy]
"""


def trials(options: Options) -> None:
    folder, people = options.scratch / "studies/trials", PEOPLE // (10 if options.quick else 1)
    folder.mkdir(parents=True)
    (options.scratch / "config.yaml").write_text("studies: [trials]")
    (folder / "study.yaml").write_text(STUDY)
    stimuli = [
        (n, name, f"Sentence {n} is {name}.") for n in range(ITEMS) for name in ("easy", "hard")
    ]
    pd.DataFrame(stimuli, columns=["item", "condition", "sentence"]).to_csv(
        folder / "items.csv", index=False
    )
    comments = "".join(f"# {n}. {name}.\n" for n, name in enumerate(HEADINGS, start=1))
    rows = _latin_square(people).to_csv(index=False, header=False)
    (folder / "results").write_text(
        f"# Columns below this comment are as follows:\n{comments}{rows}"
    )

    formula = "log(rt) ~ condition + (1 + condition | participant) + (1 + condition | item)"
    for label, arguments in (
        ("treeprobe fit, with all slopes", ("fit", folder / "results", "--formula", formula)),
        ("a study, to its report", ("run", "--quiet", "all")),
    ):
        took, peak = command(*arguments, folder=options.scratch)
        show(f"{people * ITEMS:,} trials: {label}", f"{took:.0f} s, {peak:.2f} GB", "120 s, 2 GB")


def _latin_square(people: int) -> pd.DataFrame:
    draw = np.random.default_rng(0)
    person, item = np.indices((people, ITEMS)).reshape(2, -1)
    is_hard = (person + item) % 2
    of_people, of_items = (draw.normal(0, [0.2, 0.05], (size, 2)) for size in (people, ITEMS))
    speed, effect = (of_people[person] + of_items[item]).T
    logs = 6 + speed + is_hard * (0.05 + effect) + draw.normal(0, 0.3, len(item))
    ids = np.array([draw.bytes(16).hex() for _ in range(people)])
    columns = (
        1_700_000_000 + person, ids[person], "DashedSentence", item,
        np.where(is_hard, "hard", "easy"), "NULL", np.exp(logs).round().astype(int),
    )  # fmt: skip
    return pd.DataFrame(dict(zip(HEADINGS, columns, strict=True)))
