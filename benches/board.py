#!/usr/bin/env python3
"""Times `epic status` on a board as large as the largest seen in use, and on ten times that.

    cargo build --release && python3 benches/board.py [PROGRAM]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS: int = 31
NOTE: str = "  # " + "What was learnt in this story, kept where the team will see it. " * 3 + "\n"


def board(epics: int) -> str:
    """Ten entries an epic, and 1.6 KB of comments an entry."""
    lines: list[str] = ["story_location: {project-root}/docs\ndevelopment_status:\n"]
    for epic in range(1, epics + 1):
        stories: list[str] = [f"{epic}-{story}-some-title-here" for story in range(1, 9)]
        for key in [f"epic-{epic}", *stories, f"epic-{epic}-retrospective"]:
            lines.append(f"{NOTE * 8}  {key}: {'done' if epic % 2 else 'backlog'}\n")
    return "".join(lines)


def main() -> None:
    program: str = sys.argv[1] if len(sys.argv) > 1 else "target/release/gaia-party"
    times: dict[int, list[float]] = {50: [], 500: []}
    with tempfile.TemporaryDirectory() as folder:
        sizes: dict[int, int] = {n: Path(folder, f"{n}.yaml").write_text(board(n)) for n in times}
        # In turn, so that a busy moment weighs on both.
        for _ in range(RUNS):
            for epics, taken in times.items():
                command: list[str] = [program, "-C", folder, "epic", "status", "--status-file", f"{epics}.yaml"]
                start: float = time.perf_counter()
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                taken.append((time.perf_counter() - start) * 1000)
    small, large = (statistics.median(taken) for taken in times.values())
    for epics, median in zip(times, (small, large)):
        print(f"{sizes[epics] / 1000:6.0f} KB, {epics * 10:4} entries: {median:5.1f} ms")
    print(f"ten times the board takes {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
