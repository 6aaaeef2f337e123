#!/usr/bin/env python3
"""The time and peak memory of a one-turn party with a PDF of 30 pages, and with one of 300.

LibreOffice writes the PDFs. The figures include the converting child.

    cargo build --release && python3 benches/documents.py [PROGRAM]
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS: int = 5
WORDS: list[str] = "the kitchen buffet guests waste morning staff menu cost coffee tables queue of and to".split()


def page(number: int) -> str:
    """A heading, 300 words and a table."""
    words = random.Random(number)
    prose: str = "".join(f"<p>{' '.join(words.choices(WORDS, k=60))}.</p>" for _ in range(5))
    rows: str = "".join(f"<tr><td>{word}</td><td>{words.randrange(999)}</td></tr>" for word in WORDS[:5])
    return f'<h1 style="page-break-before: always">Part {number}</h1>{prose}<table border="1">{rows}</table>'


def attach(program: str, folder: Path, pages: int) -> tuple[float, float]:
    """The seconds on the clock, and the MiB of the largest process."""
    party: list[str] = ["run", "Keep the buffet?", "--invite", "Mary", "--rounds", "1", "--no-save"]
    flags: list[str] = ["--context", f"{pages}.pdf", "--backend", "cmd:sh -c 'cat > /dev/null; echo Yes.'"]
    environment: dict[str, str] = {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
    start: float = time.perf_counter()
    child = subprocess.Popen(
        [program, *party, *flags], cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"The party with {pages} pages failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    program: str = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "target/release/gaia-party")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for pages in (30, 300):
            (folder / f"{pages}.html").write_text("".join(map(page, range(pages))))
            command: list[str] = ["soffice", "--headless", "--convert-to", "pdf", f"{pages}.html"]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        runs = [(*attach(program, folder, 30), *attach(program, folder, 300)) for _ in range(RUNS)]
    seconds, memory, long_seconds, long_memory = (statistics.median(figure) for figure in zip(*runs, strict=True))
    print(f" 30 pages: {seconds:.2f} s, {memory:.0f} MiB\n300 pages: {long_seconds:.2f} s, {long_memory:.0f} MiB")
    print(f"ratios: {long_seconds / seconds:.1f} in time, {long_memory / memory:.1f} in memory")


if __name__ == "__main__":
    main()
