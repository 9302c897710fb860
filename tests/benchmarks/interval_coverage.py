"""How often the 95% intervals hold the truth, in seeded simulations with errors that go together within clusters."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from clustered import STATISTICS, WORLDS, coverage, false_rejections

TRIALS = 2000

print(f"Per cent of {TRIALS} trials; each figure is itself uncertain by about 1 point.\n")
print("| Errors | Clusters | " + " | ".join(STATISTICS) + " | bias, thesis's formula |\n" + "| --- " * 10 + "|")
for title, world in WORLDS.items():
    for clusters in (10, 40, 200):
        shares = [
            *coverage(world, clusters, STATISTICS, TRIALS).values(),
            *coverage(world, clusters, ["bias"], TRIALS, "thesis").values(),
        ]
        print(f"| {title} | {clusters} | " + " | ".join(f"{100 * share:.1f}" for share in shares) + " |", flush=True)
for clusters in (40, 200):
    ours, thesis = (100 * false_rejections(clusters, TRIALS, intervals) for intervals in ("auto", "thesis"))
    print(f"\nT² rejects a true posterior at 5%, {clusters} tokens: {ours:.1f}%; by the thesis's formula {thesis:.1f}%")
