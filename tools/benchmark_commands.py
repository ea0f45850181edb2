#!/usr/bin/env python3
"""Time every kickchain command at two input sizes, and print a Markdown table. Linux only.

The large input is ten times the small one. Inputs are generated from seeds in a temporary
directory, and servers listen on free loopback ports. Each case runs once at each size. GNU time
must be installed as `time`.
"""

import argparse
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

LARGE_SCALE = 10
# A process is killed after this time.
TIMEOUT_SECONDS = 900
CYCLES_PER_SECOND = 10
# GNU time and /proc report memory in units of 1024 bytes.
MEGABYTES_PER_KIB = 1024 / 1e6
# Prints a command's peak memory. The ru_maxrss of a direct child would be at least this script's.
GNU_TIME = ["time", "--format=%M"]

# The sizes of the small inputs that several cases share.
LOG_CYCLES = 6_000
UDP_CYCLES = 600
DENSE_ROWS = 20_000
SPARSE_ROWS = 12_000
SPARSE_FEATURES = 30_000
LABEL_COUNT = 20

# The shape of the rows that `collect` writes.
DENSE_FEATURES = 80
QUERY_SIZE = 5
# Dense rows are sampled from a pool of this size, because formatting each one would take minutes.
DISTINCT_DENSE_ROWS = 5_000
SEEK_COUNT = 100
# Options that shorten the commands that play many matches.
SHORT_MATCH = "server::half_time=30"
LOW_SAMPLING = "--sampling 0.01"


class RunError(Exception):
    """A process or a request failed."""


@dataclass(frozen=True)
class Usage:
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


class Process:
    """A process in its own group. Its standard error is a pipe."""

    def __init__(self, command: list[str], directory: Path, stdout: int) -> None:
        self.start_time = time.perf_counter()
        self.child = subprocess.Popen(
            command,
            cwd=directory,
            # Keeps the user's rcssserver configuration from applying.
            env=os.environ | {"RCSS_CONF_DIR": str(directory)},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        self.timer = threading.Timer(TIMEOUT_SECONDS, self.kill_group)
        self.timer.start()

    def kill_group(self) -> None:
        """Kills the process and its children, unless it has been reaped."""
        if self.child.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)

    def close(self) -> None:
        self.timer.cancel()
        with self.child:
            self.kill_group()

    def wait_for_exit(self) -> Usage:
        """Returns the usage of a command run by GNU_TIME. Raises RunError if it fails."""
        assert self.child.stderr
        messages = self.child.stderr.read().splitlines()
        _, status, usage = os.wait4(self.child.pid, 0)
        wall_seconds = time.perf_counter() - self.start_time
        self.child.returncode = os.waitstatus_to_exitcode(status)
        if self.child.returncode != 0:
            errors = [line for line in messages if line.startswith("error")]
            raise RunError(" ".join([f"exit status {self.child.returncode}", *errors]))
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Usage(wall_seconds, cpu_seconds, int(messages[-1]) * MEGABYTES_PER_KIB)

    def read_usage(self) -> Usage:
        """Returns the usage of the running process so far."""
        directory = Path("/proc", str(self.child.pid))
        # Fields 14 and 15 of proc_pid_stat(5); field 3 follows the name.
        user_ticks, system_ticks = (directory / "stat").read_text().split(")")[-1].split()[11:13]
        peak_kib = re.findall(r"VmHWM:\s*(\d+)", (directory / "status").read_text())[0]
        return Usage(
            time.perf_counter() - self.start_time,
            (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK"),
            int(peak_kib) * MEGABYTES_PER_KIB,
        )


class Viewer:
    """A client that sends the requests of the viewer's page."""

    def __init__(self, process: Process) -> None:
        assert process.child.stdout
        url = process.child.stdout.readline().strip()
        if not url:
            assert process.child.stderr
            raise RunError(" ".join(process.child.stderr.read().splitlines()))
        self.process = process
        self.connection = HTTPConnection(urlsplit(url).netloc)
        self.session = ""
        self.overview = json.loads(self.send_request("match"))
        self.session = self.overview["session"]

    def send_request(self, path: str, body: dict[str, Any] | None = None) -> bytes:
        """Sends a GET request, or a POST request if there is a body."""
        self.connection.request(
            "GET" if body is None else "POST",
            f"/api/{path}?session={self.session}&tab=benchmark",
            None if body is None else json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        response = self.connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RunError(f"{path}: HTTP {response.status}: {content.decode()}")
        return content

    def measure_requests(self, send_requests: Callable[[], object]) -> Usage:
        """The time of some requests, and the process's peak memory since its start."""
        before = self.process.read_usage()
        send_requests()
        after = self.process.read_usage()
        return Usage(
            after.wall_seconds - before.wall_seconds,
            after.cpu_seconds - before.cpu_seconds,
            after.peak_megabytes,
        )

    def seek_randomly(self) -> None:
        """Jumps to SEEK_COUNT random decisions, as the page does with an empty frame cache."""
        decisions = self.overview["decisions"]
        for index in random.Random(1).choices(range(len(decisions)), k=SEEK_COUNT):
            frame_index = decisions[index][0]
            self.send_request(f"cycle/{frame_index}")
            self.send_request(f"frames/{frame_index // self.overview['frames_per_chunk']}")
            self.send_request(f"decision/{index}")

    def iter_label_requests(self) -> Iterator[dict[str, Any]]:
        """Yields requests that pick the second listed chain of random decisions."""
        decision_count = len(self.overview["decisions"])
        for index in random.Random(1).sample(range(decision_count), decision_count):
            inspection = json.loads(self.send_request(f"decision/{index}"))
            listed = [
                position
                for position, candidate in enumerate(inspection["candidates"])
                if candidate["listed"]
            ]
            if len(listed) > 1:
                generation = inspection["generation"]
                yield {"decision": index, "generation": generation, "order": [listed[1]]}


class Workspace:
    """The files and measurements of one scale. A case runs the cases whose outputs it reads."""

    def __init__(self, program: Path, directory: Path, scale: int) -> None:
        directory.mkdir()
        self.program, self.directory, self.scale = program, directory, scale
        self.usages: dict[str, Usage] = {}

    def start_process(self, arguments: str) -> closing[Process]:
        command = [*GNU_TIME, str(self.program), *arguments.split()]
        return closing(Process(command, self.directory, subprocess.DEVNULL))

    def run_command(self, arguments: str) -> Usage:
        with self.start_process(arguments) as process:
            return process.wait_for_exit()

    def measure_case(self, name: str) -> Usage:
        """Runs a case unless it has run already."""
        if name not in self.usages:
            case = CASES[name]
            for prepare_input in case.inputs:
                if isinstance(prepare_input, str):
                    self.measure_case(prepare_input)
                else:
                    prepare_input(self)
            if isinstance(case.job, str):
                size = case.small_size * self.scale
                self.usages[name] = self.run_command(
                    case.job.format(size=size, half_time=compute_half_time(size))
                )
            else:
                self.usages |= case.job(self)
        return self.usages[name]


def compute_half_time(cycle_count: int) -> int:
    """The value of server::half_time, in seconds, for a match of cycle_count cycles."""
    return cycle_count // (2 * CYCLES_PER_SECOND)


def write_dense_rows(workspace: Workspace) -> None:
    """Writes dense.txt, and rollouts.txt, whose header declares the same labels as measurements."""
    if (workspace.directory / "dense.txt").exists():
        return
    generator = random.Random(1)
    weights = [generator.gauss() for _ in range(DENSE_FEATURES)]
    pool = []
    for _ in range(DISTINCT_DENSE_ROWS):
        values = [generator.random() for _ in weights]
        utility = sum(weight * value for weight, value in zip(weights, values, strict=True))
        features = " ".join(f"{index}:{value:.3g}" for index, value in enumerate(values, 1))
        pool.append((utility, features))
    for name, header in [("dense.txt", ""), ("rollouts.txt", "# labels: rollout\n")]:
        generator.seed(2)
        with (workspace.directory / name).open("w") as file:
            file.write(header)
            for row in range(DENSE_ROWS * workspace.scale):
                utility, features = generator.choice(pool)
                file.write(f"{generator.gauss(utility):.3f} qid:{row // QUERY_SIZE} {features}\n")


def write_sparse_rows(workspace: Workspace) -> None:
    """Writes sparse.txt."""
    with (workspace.directory / "sparse.txt").open("w") as file:
        script = Path(__file__).with_name("make_sparse_data.py")
        rows, features = SPARSE_ROWS * workspace.scale, SPARSE_FEATURES * workspace.scale
        command = [sys.executable, str(script), f"--rows={rows}", f"--features={features}"]
        subprocess.run(command, stdout=file, check=True)


def write_long_results(workspace: Workspace) -> None:
    """Writes results.jsonl by renumbering the matches of a short series."""
    workspace.run_command(f"arena default baseline {SHORT_MATCH} --games 2 --results short.jsonl")
    lines = (workspace.directory / "short.jsonl").read_text().splitlines()
    results = sorted(map(json.loads, lines), key=lambda result: result["game"])
    with (workspace.directory / "results.jsonl").open("w") as file:
        for game in range(CASES["report"].small_size * workspace.scale):
            result = results[game % len(results)] | {"game": game}
            print(json.dumps(result, separators=(",", ":")), file=file)


def measure_udp_match(workspace: Workspace) -> dict[str, Usage]:
    """Plays a synchronous match of two `team` processes, and saves udp.rcg and udp.rcl."""
    settings = {
        "synch_mode": "true",
        "auto_mode": "true",
        "half_time": compute_half_time(UDP_CYCLES * workspace.scale),
        "nr_extra_halfs": 0,
        "penalty_shoot_outs": "false",
        "kick_off_wait": 10,
        "game_over_wait": 1,
        **dict.fromkeys(["port", "coach_port", "olcoach_port"], 0),
    }
    for log in ("game", "text"):
        settings |= {f"{log}_log_fixed": "true", f"{log}_log_fixed_name": "udp"}
        settings |= {f"{log}_log_dated": "false"}
    options = " ".join(f"server::{name}={value}" for name, value in settings.items())
    with ExitStack() as stack:
        server = stack.enter_context(workspace.start_process(f"serve --seed 1 {options}"))
        assert server.child.stderr
        message = server.child.stderr.readline()
        ports = re.search(r"at port (\d+), .* coaches at (\d+)", message)
        if not ports:
            raise RunError(f"serve printed no ports: {message.strip()}")
        arguments = f"team --host 127.0.0.1 --port {ports[1]} --coach-port {ports[2]} --name"
        team, _ = (
            stack.enter_context(workspace.start_process(f"{arguments} {name}")) for name in "AB"
        )
        return {"serve": server.wait_for_exit(), "team": team.wait_for_exit()}


def measure_viewer(workspace: Workspace) -> dict[str, Usage]:
    """Measures the phases of one session, and saves labels.txt."""
    arguments = "view match.rcg --port 0 --labels labels.txt -o retrained.json"
    command = [str(workspace.program), *arguments.split()]
    with closing(Process(command, workspace.directory, subprocess.PIPE)) as process:
        viewer = Viewer(process)
        viewer.send_request("status")
        viewer.send_request("frames/0")
        usages = {"view: load": process.read_usage()}
        usages["view: seek"] = viewer.measure_requests(viewer.seek_randomly)
        usages["view: survey"] = viewer.measure_requests(lambda: viewer.send_request("survey"))
        requests = viewer.iter_label_requests()
        for _ in range(LABEL_COUNT * workspace.scale - 1):
            viewer.send_request("label", next(requests))
        request = next(requests)
        usages["view: label"] = viewer.measure_requests(
            lambda: (viewer.send_request("label", request), viewer.send_request("status"))
        )
        usages["view: retrain"] = viewer.measure_requests(
            lambda: viewer.send_request("retrain", {})
        )
        return usages


@dataclass(frozen=True)
class Case:
    """One row of the table."""

    # The small input's size in `unit`, or 0 if the command has no input that can grow.
    small_size: int
    unit: str
    # A function, or arguments in which {size} is the size, and {half_time} suits {size} cycles.
    job: str | Callable[[Workspace], dict[str, Usage]]
    # Functions that write input files, and the names of cases whose outputs are inputs.
    inputs: tuple[str | Callable[[Workspace], None], ...] = ()


def create_log_case(job: str | Callable[[Workspace], dict[str, Usage]], note: str = "") -> Case:
    return Case(LOG_CYCLES, f"cycles{note}", job, ("play --log",))


def create_dense_case(arguments: str, *inputs: str) -> Case:
    return Case(DENSE_ROWS, f"rows × {DENSE_FEATURES}", arguments, (write_dense_rows, *inputs))


def create_model_case(arguments: str, input_case: str = "train: sparse") -> Case:
    return Case(SPARSE_FEATURES, "features", arguments, (input_case,))


# By name. The first word of a name is the command.
CASES = {
    "play": Case(LOG_CYCLES // LARGE_SCALE, "cycles", "play server::half_time={half_time}"),
    "play --log": Case(LOG_CYCLES, "cycles", "play --log match.rcg server::half_time={half_time}"),
    "arena": Case(
        6, "matches of 600 cycles", f"arena default baseline {SHORT_MATCH} --games {{size}}"
    ),
    "report": Case(1_000, "matches", "report results.jsonl", (write_long_results,)),
    "serve": Case(UDP_CYCLES, "cycles", measure_udp_match),
    "team": Case(UDP_CYCLES, "cycles", measure_udp_match),
    "verify": Case(UDP_CYCLES, "cycles", "verify udp.rcg udp.rcl", ("serve",)),
    "analyse": create_log_case("analyse match.rcg"),
    "scenario extract": create_log_case("scenario extract match.rcg -o attacks.json"),
    "scenario play": Case(
        20, "episodes", "scenario play attacks.json --episodes {size}", ("scenario extract",)
    ),
    "picture": create_log_case("picture match.rcg --from 1 --cycle {size} -o picture.svg"),
    "view: load": create_log_case(measure_viewer),
    "view: seek": create_log_case(measure_viewer, f", {SEEK_COUNT} seeks"),
    "view: survey": create_log_case(measure_viewer),
    "view: label": Case(LABEL_COUNT, "labels, saving the last", measure_viewer, ("play --log",)),
    "view: retrain": Case(LABEL_COUNT, "labels", measure_viewer, ("play --log",)),
    "recompute": Case(LABEL_COUNT, "labels", "recompute labels.txt", ("view: label",)),
    "collect: log": create_log_case("collect match.rcg -o imitation.txt"),
    "collect: rollouts": Case(1, "matches", f"collect {LOW_SAMPLING} --games {{size}} -o rows.txt"),
    "improve": Case(
        1,
        "matches, and as many to test",
        f"improve --minutes 0 {LOW_SAMPLING} --games {{size}} --test-games {{size}}",
    ),
    "tune": Case(
        2,
        "pairs of 600 cycles",
        f"tune --minutes 0 --rule {SHORT_MATCH} --pairs {{size}} --test-games 0",
    ),
    "fit": Case(2, "matches", "fit --games {size} -o predictors.json"),
    "reinforce": Case(
        40,
        "episodes",
        "reinforce attacks.json --episodes {size} -o positioning.json",
        ("scenario extract",),
    ),
    "prospect": Case(2, "matches", "prospect --games {size} -o prospect.json"),
    "calibrate": Case(4, "matches", "calibrate --games {size}"),
    "freekick train": Case(
        100, "episodes and trials", "freekick train --episodes {size} --trials {size} -o policy"
    ),
    "freekick eval": Case(
        30, "trials", "freekick eval --experiment match --routine default --trials {size}"
    ),
    "train": create_dense_case("train dense.txt -o dense.json"),
    "train: gzip": create_dense_case("train dense.txt.gz -o gzip.json", "export: gzip"),
    "train: rollouts": create_dense_case("train rollouts.txt -o rollouts.json"),
    "train: least squares": create_dense_case(
        "train rollouts.txt --solver least-squares -o exact.json"
    ),
    "train --tune": create_dense_case("train dense.txt --tune -o tuned.json"),
    "train: sparse": Case(
        SPARSE_ROWS, "rows × 45 non-zeros", "train sparse.txt -o sparse.json", (write_sparse_rows,)
    ),
    "predict": create_dense_case("predict dense.json dense.txt", "train"),
    "eval": create_dense_case("eval dense.json dense.txt", "train"),
    "export: data": create_dense_case("export dense.txt -o sorted.txt"),
    "export: gzip": create_dense_case("export dense.txt -o dense.txt.gz"),
    "export: model": create_model_case("export sparse.json -o sparse.dat"),
    "import": create_model_case("import sparse.dat -o imported.json", "export: model"),
    "weights": create_model_case("weights sparse.json"),
    "new-team": Case(0, "", "new-team team"),
    "fingerprint": Case(0, "", "fingerprint"),
    "completions": Case(0, "", "completions bash"),
}


def find_untimed_commands(program: Path) -> set[str]:
    """The commands in the program's help that have no case."""
    text = subprocess.check_output([program, "--help"], text=True)
    commands = re.findall(r"^  (\S+)", text.partition("Commands:")[2].partition("\n\n")[0], re.M)
    return set(commands) - {re.split("[ :]", name)[0] for name in CASES} - {"help"}


def format_row(name: str, usages: list[Usage]) -> str:
    """A table row, from the usage at each scale."""
    case = CASES[name]
    sizes = f"{case.small_size:,} / {case.small_size * LARGE_SCALE:,} {case.unit}"
    cells = [
        f"`{name}`",
        sizes if case.small_size else "fixed",
        " / ".join(f"{usage.wall_seconds:.3f}" for usage in usages),
        " / ".join(f"{usage.cpu_seconds:.2f}" for usage in usages),
        " / ".join(f"{usage.peak_megabytes:.0f}" for usage in usages),
        f"{usages[-1].wall_seconds / usages[0].wall_seconds:.1f}" if case.small_size else "",
    ]
    return f"| {' | '.join(cells)} |"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Cases: {', '.join(CASES)}.")
    parser.add_argument("program", type=Path, metavar="KICKCHAIN", help="the binary to time")
    parser.add_argument(
        "filter", nargs="?", default="", help="a regular expression to search for in case names"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIRECTORY", help="keep all files in this new directory"
    )
    options = parser.parse_args()
    if not (options.program.is_file() and os.access(options.program, os.X_OK)):
        parser.error(f"{options.program} is not an executable file")
    if not shutil.which(GNU_TIME[0]):
        parser.error("GNU time is not installed")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists")
    try:
        options.names = [name for name in CASES if re.search(options.filter, name)]
    except re.error as error:
        parser.error(f"invalid filter: {error}")
    if not options.names:
        parser.error(f"no case matches {options.filter}; --help lists them")
    return options


def print_table(program: Path, names: list[str], directory: Path) -> bool:
    """Prints each row as soon as it is measured. Returns whether every case succeeded."""
    small = Workspace(program, directory / "small", 1)
    large = Workspace(program, directory / "large", LARGE_SCALE)
    print("| Case | Input, small / large | Wall, s | CPU, s | Peak MB | Wall ratio |")
    print("|---|---|---|---|---|---|")
    has_succeeded = True
    for name in names:
        try:
            workspaces = [small, large] if CASES[name].small_size else [small]
            row = format_row(name, [workspace.measure_case(name) for workspace in workspaces])
        except (RunError, OSError, HTTPException) as error:
            row, has_succeeded = f"| `{name}` | failed: {error} | | | | |", False
        print(row, flush=True)
    return has_succeeded


def main() -> None:
    options = parse_options()
    program = options.program.resolve()
    for command in sorted(find_untimed_commands(program)):
        print(f"warning: the command {command} has no case", file=sys.stderr)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(options.keep or temporary_directory).resolve()
        directory.mkdir(parents=True, exist_ok=True)
        has_succeeded = print_table(program, options.names, directory)
    sys.exit(0 if has_succeeded else 1)


if __name__ == "__main__":
    main()
