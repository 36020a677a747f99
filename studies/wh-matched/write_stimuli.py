"""Writes stimuli.csv. A run reads only that table, and never this script.

Every list is model-written, and so is the judgement that each verb is grammatical in its frame.
The matrix verbs are those of wh-many-verbs.
"""

import csv
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Frame(NamedTuple):
    """Structures that share their items, each with the words before its embedded verb."""

    structures: dict[str, str]
    matrix_verbs: str
    items_per_cell: int  # for each matrix verb and distance


FRAMES = {
    "bare": Frame(
        {"BareVP": ""}, "see hear watch feel notice observe overhear witness make let have", 4
    ),
    "ecm": Frame(
        {"EcmTP": "to"},
        "want expect need require allow permit intend mean like prefer wish desire cause hate love",
        3,
    ),
    "help": Frame({"HelpVP": "", "HelpTP": "to"}, "help", 16),
    "see": Frame({"SeeVP": "", "SeeCP": "would"}, "see hear feel notice observe overhear", 5),
    "believe": Frame(
        {"BelieveTP": "[aux: to] [have: have]", "BelieveCP": "[aux: would] [have: have]"},
        "believe assume suppose presume know find judge declare prove show understand report "
        "imagine suspect acknowledge reveal discover expect",
        2,
    ),
}

# Each is spelt alike as an infinitive, a past tense and a participle.
VERBS_AND_ADJUNCTS = [
    ("cut", "after lunch"), ("hit", "before dinner"), ("shut", "after dark"),
    ("hurt", "during practice"), ("split", "before breakfast"), ("spread", "after work"),
    ("cast", "before dawn"), ("read", "during class"), ("quit", "after Christmas"),
    ("shed", "before winter"), ("upset", "during dinner"), ("broadcast", "before midnight"),
    ("burst", "after school"), ("slit", "before noon"),
]  # fmt: skip

NAMES = "John Mary Tom Anna Peter Sarah David Jane Henry Lucy George Kate Daniel Helen Simon Julia"

# The words of a matrix subject: a noun, a name, and five modifiers.
PEOPLE = [
    "teacher Paul young French London village small", "student Emma clever German Paris city big",
    "doctor James old Irish Dublin clinic busy", "manager Laura tall Dutch Berlin bank large",
    "driver Michael tired Polish Warsaw depot old", "farmer Susan rich Welsh Cardiff valley green",
    "nurse Alice kind Spanish Madrid hospital new", "lawyer Robert poor Italian Rome firm small",
    "baker Harry little Danish Hamburg town quiet", "sailor Adam brave Greek Athens island tiny",
    "writer Rachel shy Swiss Geneva college famous", "pilot Ruth young Indian Delhi airport busy",
    "cook Frank big Swedish Stockholm hotel grand", "judge Clara wise Scottish Glasgow court local",
    "painter Oscar mad Belgian Brussels gallery new", "singer Maria sweet Cuban Havana club famous",
    "waiter Victor lazy Turkish Istanbul cafe tiny", "dancer Nina tall Russian Moscow school old",
    "guard Martin angry Czech Prague prison large", "clerk Ellen quiet Finnish Helsinki office big",
    "priest Edward gentle English York parish poor", "actor Carl vain Canadian Toronto coast rocky",
    "miner Walter strong Austrian Vienna hills high", "poet Rose sad Mexican Puebla town old",
    "soldier Louis proud Norwegian Oslo camp big", "editor Grace smart American Boston paper local",
    "tailor Arthur thin Egyptian Cairo market busy", "chemist Eva calm Japanese Tokyo lab modern",
    "butcher Fred loud Hungarian Budapest shop big", "artist Diana happy Korean Seoul school new",
]  # fmt: skip
SUBJECTS_BY_LENGTH = {
    1: "{extra} {name}",
    2: "the {extra} {noun}",
    3: "the {extra} {nation} {noun}",
    4: "the {extra} {noun} from {city}",
    5: "the {extra} {nation} {noun} from {city}",
    6: "the {extra} {nation} {noun} from the {place}",
    7: "the {extra} {nation} {noun} from the {size} {place}",
    8: "the {extra} {nation} {noun} from the {place} near {city}",
}


def evenly(entries: Sequence[T], draws: random.Random) -> Iterator[T]:
    """Without end, each entry once before any comes again."""
    while True:
        yield from sorted(entries, key=lambda _: draws.random())


def subject(person: str, between: int, auxiliaries: str) -> str | None:
    """A bare vP has no "to" or "would", so its subject gets an adjective in place of that word."""
    noun, name, extra, nation, city, place, size = person.split()
    length = between - len(["did", "matrix", "name", "to"]) - ("have" in auxiliaries)
    if length not in SUBJECTS_BY_LENGTH:
        return None
    return SUBJECTS_BY_LENGTH[length].format(
        noun=noun, name=name, extra="" if auxiliaries else extra,
        nation=nation, city=city, place=place, size=size,
    )  # fmt: skip


def rows_of(label: str, frame: Frame) -> Iterator[dict[str, str]]:
    draws = random.Random(label)
    verbs, names = evenly(VERBS_AND_ADJUNCTS, draws), evenly(NAMES.split(), draws)
    people = evenly(PEOPLE, draws)
    cells = [(between, matrix) for between in range(5, 13) for matrix in frame.matrix_verbs.split()]
    for number, (between, matrix) in enumerate(sorted(cells * frame.items_per_cell), start=1):
        (verb, adjunct), name, person = next(verbs), next(names), next(people)
        for structure, auxiliaries in frame.structures.items():
            if (who := subject(person, between, auxiliaries)) is None:
                continue
            text = f"[wh: What] did {who} [main: {matrix}] [name: {name}] {auxiliaries}"
            for ending, end in {"none": "", "question": "?", "adjunct": f" {adjunct}?"}.items():
                yield {
                    "item": f"{label}{number}",
                    "structure": structure,
                    "ending": ending,
                    "span": "short" if between <= 8 else "long",
                    "matrix": matrix,
                    "verb": verb,
                    "agent": name,
                    "person": person.split()[0],
                    "sentence": " ".join(text.split()) + f" [verb: {verb}]{end}",
                }


def write(path: Path) -> None:
    rows = [row for label, frame in FRAMES.items() for row in rows_of(label, frame)]
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, rows[0], lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    write(Path(__file__).with_name("stimuli.csv"))
