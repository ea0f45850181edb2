#!/usr/bin/env python3
"""Time Kickchain's ranker against installed peers, and print a Markdown table.

Each tool trains on TRAIN as a whole process, file to model, and then scores TEST. The table gives
the median wall time, the peak memory and the pair accuracy, which is computed here and not by any
of the tools. Files must be uncompressed. Peers that are not named are skipped.
"""

import argparse
import bisect
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# A run longer than this many seconds varies little, and is not repeated.
MAX_REPEATED_SECONDS = 3.0
# Bytes in the unit of ru_maxrss.
MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass
class Tool:
    """Two command lines, in which {train}, {test}, {model} and {scores} are file placeholders."""

    name: str
    learn: list[str]
    classify: list[str]


@dataclass
class Timing:
    seconds: float
    megabytes: float


class RunError(Exception):
    """A tool failed or timed out; the text goes into the table."""


def select_tools(options: argparse.Namespace) -> list[Tool]:
    """Kickchain with its defaults, then each named peer."""
    learn = ["{train}", "{model}"]
    classify = ["{test}", "{model}", "{scores}"]
    tools = [
        Tool(
            "Kickchain",
            [options.kickchain, "train", "{train}", "-o", "{model}"],
            [options.kickchain, "predict", "{model}", "{test}"],
        )
    ]
    if options.sofia_ml:
        sofia = [options.sofia_ml, "--dimensionality", str(options.sofia_dimensions)]
        method = "--learner_type pegasos --loop_type rank --lambda 0.1 --iterations 100000"
        files_out = "--training_file {train} --model_out {model}"
        files_in = "--test_file {test} --model_in {model} --results_file {scores}"
        tools.append(
            Tool("sofia-ml", sofia + method.split() + files_out.split(), sofia + files_in.split())
        )
    for name, programs, settings in [
        ("LIBLINEAR rankSVM", options.liblinear, ["-s", "6"]),
        ("SVMrank", options.svmrank, ["-c", str(options.svmrank_c)]),
        ("SVMlight", options.svmlight, ["-z", "p"]),
    ]:
        if programs:
            tools.append(Tool(name, [programs[0], *settings, *learn], [programs[1], *classify]))
    return tools


def run_command(command: list[str], output: Path, timeout: float) -> Timing:
    """Runs a command to completion, with standard output redirected to a file."""
    with output.open("wb") as sink:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=sink, stderr=subprocess.DEVNULL)
        timer = threading.Timer(timeout, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    if seconds >= timeout:
        raise RunError(f"over {timeout:g} s")
    if process.returncode != 0:
        raise RunError(f"exit status {process.returncode}")
    return Timing(seconds, usage.ru_maxrss * MEMORY_UNIT / 1e6)


def compute_pair_accuracy(data: Path, scores: Path) -> float:
    """The fraction of same-query pairs with different labels in correct order; a tie is half."""
    queries: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    with data.open(errors="replace") as lines, scores.open() as numbers:
        rows = filter(None, (line.partition("#")[0].split(maxsplit=2) for line in lines))
        for row, number in zip(rows, numbers, strict=True):
            queries[row[1]].append((float(row[0]), float(number.split()[0])))
    correct, pairs = 0.0, 0
    for members in queries.values():
        worse: list[float] = []
        for _, group in itertools.groupby(sorted(members), key=lambda member: member[0]):
            level = [score for _, score in group]
            pairs += len(level) * len(worse)
            for score in level:
                lower, upper = bisect.bisect_left(worse, score), bisect.bisect_right(worse, score)
                correct += (lower + upper) / 2
            for score in level:
                bisect.insort(worse, score)
    return correct / pairs


def measure_tool(
    tool: Tool, train: Path, test: Path, runs: int, timeout: float
) -> tuple[Timing, float]:
    """A tool's median time with its peak memory, and its pair accuracy."""
    with tempfile.TemporaryDirectory() as directory:
        model, scores, log = (Path(directory, name) for name in ("model", "scores", "log"))
        learn, classify = (
            [command[0]]
            + [
                word.format(train=train, test=test, model=model, scores=scores)
                for word in command[1:]
            ]
            for command in (tool.learn, tool.classify)
        )
        timings = [run_command(learn, log, timeout)]
        while len(timings) < runs and timings[0].seconds < MAX_REPEATED_SECONDS:
            timings.append(run_command(learn, log, timeout))
        run_command(classify, log if "{scores}" in tool.classify else scores, timeout)
        seconds = statistics.median(timing.seconds for timing in timings)
        megabytes = max(timing.megabytes for timing in timings)
        # A child's peak memory starts at this process's, which must therefore stay small.
        with ProcessPoolExecutor(1) as worker:
            accuracy = worker.submit(compute_pair_accuracy, test, scores).result()
        return Timing(seconds, megabytes), accuracy


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, metavar="TRAIN")
    parser.add_argument("test", type=Path, metavar="TEST")
    parser.add_argument("--kickchain", default="target/release/kickchain", metavar="PATH")
    parser.add_argument("--sofia-ml", metavar="PATH")
    parser.add_argument("--liblinear", nargs=2, metavar=("TRAIN", "PREDICT"))
    parser.add_argument("--svmrank", nargs=2, metavar=("LEARN", "CLASSIFY"))
    parser.add_argument("--svmlight", nargs=2, metavar=("LEARN", "CLASSIFY"))
    parser.add_argument("--svmrank-c", type=float, default=0.01, metavar="C")
    parser.add_argument(
        "--sofia-dimensions",
        type=int,
        default=1024,
        metavar="N",
        help="must be above the highest feature index; more makes sofia-ml slower",
    )
    parser.add_argument("--runs", type=int, default=5, help="repetitions of each fast tool")
    parser.add_argument("--time-limit", type=float, default=40, metavar="SECONDS")
    options = parser.parse_args()
    for path in (options.train, options.test):
        if not path.is_file() or path.suffix == ".gz":
            parser.error(f"{path} is not an uncompressed file")
    return options


def main() -> None:
    options = parse_options()
    print("| Tool | Seconds | Times Kickchain's | Peak MB | Pair accuracy |")
    print("|---|---|---|---|---|")
    kickchain_seconds = None
    for tool in select_tools(options):
        try:
            timing, accuracy = measure_tool(
                tool, options.train, options.test, options.runs, options.time_limit
            )
        except (RunError, OSError) as error:
            if kickchain_seconds is None:
                sys.exit(f"{tool.name}: {error}")
            print(f"| {tool.name} | {error} | | | |", flush=True)
            continue
        kickchain_seconds = kickchain_seconds or timing.seconds
        print(
            f"| {tool.name} | {timing.seconds:.3g} | {timing.seconds / kickchain_seconds:.1f} "
            f"| {timing.megabytes:.0f} | {accuracy:.4f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
