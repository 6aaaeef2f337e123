#!/usr/bin/env python3
"""Times `list`, `actions` and the opening screen with 1,000 parties on record, for two builds in turn.

Each build holds one party of its own, and its journal and transcript are copied under other dates.

    python3 benches/library.py OLD_PROGRAM [PROGRAM]
"""

import datetime
import os
import pty
import signal
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

PARTIES, RUNS = 1_000, 11
SPEAKER: str = r"""cat > /dev/null
case $GAIA_PARTY_TASK in
summary) printf 'A round about the buffet.\n\nIDEA: Mary | Price option%s for clerk%s\n' $$ $$;;
closing) printf 'Keep the buffet.\n\nACTION: 1 | Mary | Price the breakfast buffet\n';;
*) printf 'Price the breakfast buffet. '; head -c 420 /dev/urandom | od -An -tx2 -w8 | tr -d ' ' | xargs;;
esac"""


class Project:
    def __init__(self, program: str, home: Path) -> None:
        self.program: str = os.path.abspath(program)
        self.folder: Path = home / "project"
        self.folder.mkdir(parents=True)
        (home / "speaker.sh").write_text(SPEAKER)
        self.environment: dict[str, str] = {
            "HOME": str(home),
            "PATH": "/usr/bin:/bin",
            "TERM": "xterm",
            "GAIA_PARTY_BACKEND": f"cmd:sh {home}/speaker.sh",
        }
        self.run("run", "Keep the buffet?", "--invite", "Mary,Bob,Imani", "--rounds", "6")
        journal, transcript = next(home.rglob("*.jsonl")), next(home.rglob("party-mode-*.md"))
        today: str = transcript.stem.removeprefix("party-mode-")
        events, record = journal.read_text(), transcript.read_text()
        for number in range(PARTIES - 1):
            day: str = str(datetime.date(2020, 1, 1) + datetime.timedelta(number))
            journal.with_stem(f"{day.replace('-', '')}-{number:06x}").write_text(events.replace(today, day))
            transcript.with_stem(f"party-mode-{day}").write_text(record.replace(today, day))

    def run(self, *words: str) -> None:
        subprocess.run([self.program, *words], cwd=self.folder, env=self.environment, check=True, capture_output=True)

    def open_screen(self) -> None:
        child, terminal = pty.fork()
        if child == 0:
            termios.tcsetwinsize(0, (30, 100))
            os.chdir(self.folder)
            os.execve(self.program, [self.program], self.environment)
        seen: bytes = b""
        while b"Winston" not in seen:
            seen += os.read(terminal, 1 << 16)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(terminal)

    def milliseconds(self, task: str) -> float:
        start: float = time.perf_counter()
        if task == "screen":
            self.open_screen()
        else:
            self.run(task)
        return (time.perf_counter() - start) * 1000


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    programs: list[str] = [*sys.argv[1:], "target/release/gaia-party"][:2]
    with tempfile.TemporaryDirectory() as folder:
        projects = [Project(program, Path(folder, str(side))) for side, program in enumerate(programs)]
        for task in ["list", "actions", "screen"]:
            runs = [[project.milliseconds(task) for project in projects] for _ in range(RUNS)]
            old, new = (statistics.median(side) for side in zip(*runs, strict=True))
            print(f"{task:8} {old:6.0f} ms, then {new:4.0f} ms: {old / new:.1f} times as fast")


if __name__ == "__main__":
    main()
