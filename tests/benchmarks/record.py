"""How soon a take is checked, and the speaker's model brought up to date.

Usage: python tests/benchmarks/record.py
"""

import sys
import time
from pathlib import Path

import numpy as np
from common import scratch_folder

sys.path.append(str(Path(__file__).parents[1]))
from booth import RATE_HZ, in_room, phones_of, record_take, said
from phonbench.api.learner import Learner
from phonbench.jobs import one_thread_per_task
from phonbench.study.sittings.prompts import BUILT_IN, read_prompts
from phonbench.study.sittings.speaker import SpeakerFolder


def timed(work, *arguments):
    started = time.perf_counter(), time.process_time()
    work(*arguments)
    return 1000 * (time.perf_counter() - started[0]), 1000 * (time.process_time() - started[1])


def report(name, timings, target=""):
    (wall_ms, cpu_ms), worst_ms = np.median(timings, axis=0), np.max(timings, axis=0)[0]
    print(f"{name}: median {wall_ms:.0f} ms, worst {worst_ms:.0f} ms, CPU {cpu_ms:.0f} ms {target}", flush=True)


def sit(speaker, count, around="{}"):
    """Each time runs from the end of a take until it is checked, logged, given its token and moved into the study."""
    timings = []
    for _ in range(count):
        seed = len(speaker.log.takes) % 120
        take = record_take(speaker, lambda prompt, seed=seed: in_room(said(around.format(phones_of(prompt)), seed)[0]))
        timings.append(timed(speaker.finish, take))
    return timings


one_thread_per_task()
with scratch_folder() as scratch:
    prompts = read_prompts(BUILT_IN["Syllables"])
    sit(warm := SpeakerFolder(scratch / "warm", "warm", prompts), 24)
    Learner(warm.folder).update()
    report("a sentence of 3 s checked", sit(warm, 10, "p l iy z s ey {} ax l aw d t ax d ey"), "(target 200 ms)")
    speaker, learner = SpeakerFolder(scratch / "S01", "S01", prompts), Learner(scratch / "S01")
    report(f"a syllable at {RATE_HZ} Hz checked, takes 1 to 120", sit(speaker, 120), "(target 200 ms)")
    report("120 takes read, cross-validated, trained on and saved", [timed(learner.update)], "(target 2,000 ms)")
    sit(speaker, 1)
    report("the same after one more take", [timed(learner.update)])
    report("a syllable checked, takes 551 to 600", sit(speaker, 479)[-50:], "(target 200 ms)")
    learner.update()
    sit(speaker, 1)
    report("curve and model after take 601", [timed(learner.update)])
