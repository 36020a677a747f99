"""treeprobe check-gpu: whether a device computes what the CPU does, and how fast."""

from tabulate import tabulate
from tqdm import tqdm

from treeprobe._internal.probes import device_check


def main(device: str, small: bool) -> int:
    print(device_check.describe_device(device))
    if small:
        print("The models are shrunk, so their speeds say nothing of the real ones.")
    print("The weights are random. Each computation takes up to a minute.\n", flush=True)
    outcomes = list(tqdm(device_check.check_device(device, small), unit=" computations", delay=1))
    rows = [
        (
            each.work,
            each.error,
            each.allowed,
            each.sentences_per_second,
            "ok" if each.passes else "FAILED",
        )
        for each in outcomes
    ]
    heads = "Work", "Error", "Allowed", "Sentences/s", ""
    print(tabulate(rows, heads, "plain", floatfmt=("", ".1e", ".1e", ",.1f", "")))
    failures = sum(not each.passes for each in outcomes)
    verdict = (
        f"{failures} failed: do not use this device for that work." if failures else "All agree."
    )
    print(f"\n{verdict}")
    return int(failures > 0)
