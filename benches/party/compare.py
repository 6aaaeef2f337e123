#!/usr/bin/env python3
"""Holds the same party on gaia-party and on AutoGen, in turn, against one instant server.

    cargo build --release && python3 benches/party/compare.py [PROGRAM]

It needs GNU time. AutoGen is installed under target/ on the first run.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from server import Server

HERE: Path = Path(__file__).resolve().parent
TARGET: Path = HERE.parents[1] / "target"
AUTOGEN: list[str] = ["autogen-agentchat==0.7.5", "autogen-ext[openai]==0.7.5"]
TOPIC: str = "Should our hotels drop the breakfast buffet?"
SHORT: int = 12
LONG: int = 120


class Cost(NamedTuple):
    first_request_ms: float
    cpu_ms: float
    wall_ms: float
    peak_mib: float


def autogen_python() -> Path:
    python: Path = TARGET / "autogen/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", TARGET / "autogen"], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *AUTOGEN], check=True)
    return python


def measure(server: Server, command: list[str], requests: int) -> Cost:
    """One party in an empty folder. The folder is under target/, since /tmp may not be a real disk."""
    server.arrivals.clear()
    with tempfile.TemporaryDirectory(dir=TARGET) as home, open(f"{home}/output", "w+") as output:
        # A child of this script would be charged with the script's memory; one of `time` is not.
        timed: list[str] = ["time", "-f", "%M", "-o", "peak", *command]
        start: float = time.perf_counter()
        child: subprocess.Popen[bytes] = subprocess.Popen(
            timed, cwd=home, env={"HOME": home, "PATH": os.environ["PATH"]}, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, child.returncode, used = os.wait4(child.pid, 0)
        end: float = time.perf_counter()
        if child.returncode or len(server.arrivals) != requests:
            output.seek(0)
            sys.exit(f"{command[0]} made {len(server.arrivals)} of {requests} requests:\n{output.read()[-2000:]}")
        peak: float = int(Path(home, "peak").read_text()) / 1024
    return Cost((server.arrivals[0] - start) * 1000, (used.ru_utime + used.ru_stime) * 1000, (end - start) * 1000, peak)


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", type=Path, default=TARGET / "release/gaia-party")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--words", type=int, default=1, help="words in each streamed event")
    options: argparse.Namespace = parser.parse_args()
    server: Server = Server(options.words)

    def ours(rounds: int) -> tuple[list[str], int]:
        """One request more than AutoGen: the closing."""
        flags: str = f"--invite Mary,Winston,Amelia --rounds {rounds} --backend openai:gpt-4o --base-url {server.url}"
        return [str(options.program.resolve()), "run", TOPIC, *flags.split()], 4 * rounds + 1

    parties: dict[str, tuple[list[str], int]] = {
        f"AutoGen, {SHORT} rounds": ([str(autogen_python()), str(HERE / "on_autogen.py"), server.url, str(SHORT), TOPIC], 4 * SHORT),
        f"gaia-party, {SHORT} rounds": ours(SHORT),
        f"gaia-party, {LONG} rounds": ours(LONG),
    }
    # In turn, so that a busy moment weighs on all. The first pass only warms the file cache.
    passes: list[list[Cost]] = [[measure(server, *party) for party in parties.values()] for _ in range(options.runs + 1)][1:]
    theirs, short, long = (Cost(*map(statistics.median, zip(*runs))) for runs in zip(*passes))

    def row(name: str, cells: list[str]) -> None:
        print(f"{name:30}", *(f"{cell:>17}" for cell in cells))

    print(f"{options.words} word(s) to an event")
    row(f"medians of {options.runs}, load {os.getloadavg()[0]:.1f}", list(Cost._fields))
    for name, cost in zip(parties, (theirs, short, long)):
        row(name, [f"{figure:.1f}" for figure in cost])
    row("AutoGen / gaia-party", [f"{a / b:.1f}" for a, b in zip(theirs, short)])
    row(f"{LONG} rounds / {SHORT} rounds", [f"{a / b:.2f}" for a, b in zip(long, short)])


if __name__ == "__main__":
    main()
