#!/usr/bin/env python3
"""The processor time of a frame with 10 and with 1,000 turns on record, and of doing nothing.

Both parties are open side by side in pseudo-terminals, and take turns to be measured. Linux only.

    cargo build --release && python3 benches/screen.py [PROGRAM]
"""

import fcntl
import os
import pty
import select
import signal
import statistics
import struct
import sys
import tempfile
import termios
import time
from pathlib import Path

COLUMNS, ROWS = 140, 40
BATCHES, FRAMES = 15, 20
IDLE_SECONDS: int = 10
GUESTS: list[str] = ["Mary", "Bob"]
PARAGRAPH: str = "The **lobby** fills at seven, and the `desk` cannot keep up with it. " * 4
# The reply is whatever the benchmark writes into the pipe.
SPEAKER: str = 'cat > /dev/null; exec cat "$HOME/pipe"'


def transcript(turns: int) -> str:
    """Two turns a round, and a point in the ledger for each round."""
    rounds: range = range(1, turns // 2 + 1)
    parts: list[str] = ["# Party Mode — Queues\n\n**Date:** 2026-01-02\n**Participants:** Mary, Bob"]
    for number in rounds:
        parts.append(f"## Round {number}")
        parts += [f"**{guest}:** {PARAGRAPH}\n\n{PARAGRAPH}" for guest in GUESTS]
        parts.append(f"**Moderator summary:** {PARAGRAPH}")
    facts = (f"- a{number:04} b{number:04} c{number:04} (Mary, round {number})" for number in rounds)
    return "\n\n".join([*parts, "## Summary\n\nLong.\n\n### Facts", "\n".join(facts)]) + "\n"


class Party:
    """A saved party, continued on the screen."""

    def __init__(self, program: str, home: Path, turns: int) -> None:
        home.mkdir()
        (home / "party.md").write_text(transcript(turns))
        (home / "speaker.sh").write_text(SPEAKER)
        os.mkfifo(home / "pipe")
        self.pipe: int = os.open(home / "pipe", os.O_RDWR)
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
            os.chdir(home)
            command: list[str] = [program, "replay", "party.md", "--backend", "cmd:sh speaker.sh"]
            os.execve(program, command, {"HOME": str(home), "PATH": "/usr/bin:/bin", "TERM": "xterm"})
        self.send(b"", until=b"Replay")
        self.send(b"c", until=b"elaborate")

    def send(self, keys: bytes, until: bytes = b"\x1b[?25h") -> None:
        """By default it waits for the cursor, which ends a frame."""
        os.write(self.terminal, keys)
        seen: bytes = b""
        while until not in seen:
            if not select.select([self.terminal], [], [], 60)[0]:
                sys.exit(f"The screen never showed {until!r}")
            seen += os.read(self.terminal, 1 << 16)

    def drain(self, seconds: float) -> bytes:
        seen: bytes = b""
        end: float = time.monotonic() + seconds
        while select.select([self.terminal], [], [], max(0, end - time.monotonic()))[0]:
            seen += os.read(self.terminal, 1 << 16)
        return seen

    def nanoseconds(self) -> int:
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads)

    def cost(self, keys: list[bytes]) -> float:
        """Milliseconds a frame, for these keys in turn."""
        before: int = self.nanoseconds()
        for key in keys:
            self.send(key)
        self.drain(0.05)
        return (self.nanoseconds() - before) / len(keys) / 1e6

    def typing(self) -> float:
        return self.cost([b"x", b"\x7f"] * (FRAMES // 2))

    def scrolling(self) -> float:
        return self.cost([b"\x1b[A"] * (FRAMES // 2) + [b"\x1b[B"] * (FRAMES // 2))

    def streaming(self) -> float:
        self.drain(0)
        before: int = self.nanoseconds()
        frames: int = 0
        for _ in range(FRAMES):
            os.write(self.pipe, b"word ")
            frames += self.drain(0.05).count(b"\x1b[?25h")
        return (self.nanoseconds() - before) / frames / 1e6


def compare(name: str, parties: list[Party]) -> None:
    batches = [[getattr(party, name)() for party in parties] for _ in range(BATCHES)]
    short, long = (statistics.median(column) for column in zip(*batches))
    print(f"{name:<10} {short:6.2f} ms with 10 turns, {long:6.2f} ms with 1,000: {long / short:.2f} times")


def main() -> None:
    program: str = os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else "target/release/gaia-party")
    with tempfile.TemporaryDirectory() as folder:
        parties: list[Party] = [Party(program, Path(folder, str(turns)), turns) for turns in (10, 1000)]
        longer: Party = parties[1]
        longer.drain(1)
        before: int = longer.nanoseconds()
        written: int = len(longer.drain(IDLE_SECONDS))
        used: int = longer.nanoseconds() - before
        print(f"idle       {used} ns of processor time and {written} bytes written in {IDLE_SECONDS} s")
        parties[0].drain(0)
        compare("typing", parties)
        compare("scrolling", parties)
        for party in parties:
            party.send(b"\r", until=b"speaking")
        compare("streaming", parties)
        for party in parties:
            os.kill(party.pid, signal.SIGTERM)
            os.waitpid(party.pid, 0)


if __name__ == "__main__":
    main()
