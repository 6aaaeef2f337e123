"""Running gaia-party: a real party, and bare calls to the same back end."""

import json
import math
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from panels import TURNS_EACH, Record, Topic


class Unusable(Exception):
    """The back end gave no discussion to measure."""


@dataclass(frozen=True)
class Program:
    binary: Path
    backend: str
    base_url: str | None
    seed: int

    def command(self, *words: str) -> list[str]:
        return [str(self.binary), *words, "--backend", self.backend, *(["--base-url", self.base_url] if self.base_url else [])]

    def environment(self, folder: str) -> dict[str, str]:
        return os.environ | {"GAIA_PARTY_SEED": str(self.seed), "XDG_STATE_HOME": f"{folder}/state"}

    def party(self, topic: Topic) -> tuple[Record, str]:
        """The record, and the transcript."""
        with tempfile.TemporaryDirectory() as folder:
            stakeholders: Path = Path(folder, "custom/stakeholders")
            stakeholders.mkdir(parents=True)
            for place, guest in enumerate(topic.guests):
                fields: dict[str, str] = {
                    "name": guest.name,
                    "role": guest.role,
                    "expertise": guest.expertise,
                    "personality": guest.personality,
                    "perspective": topic.perspective(guest),
                    "tags": "panel",
                }
                lines: str = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
                (stakeholders / f"{place}.md").write_text(f"---\n{lines}---\n")
            # At most three speak in a round.
            rounds: int = TURNS_EACH * math.ceil(len(topic.guests) / 3)
            flags: list[str] = ["--tag", "panel", "--rounds", str(rounds), "--json", "--output", "party.md"]
            run: subprocess.CompletedProcess[str] = subprocess.run(
                self.command("run", topic.question, *flags),
                cwd=folder,
                env=self.environment(folder),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
            events: list[dict[str, Any]] = [json.loads(line) for line in run.stdout.splitlines()]
            closed: dict[str, Any] | None = next((one for one in events if one["event"] == "closed"), None)
            if run.returncode or closed is None:
                raise Unusable(run.stderr)
            if events[0]["participants"] != [guest.name for guest in topic.guests]:
                raise Unusable(f"A guest of {topic.id} has the name of an agent. Rename them in topics.toml.")
            transcript: str = Path(folder, "party.md").read_text()
            # Only the journal has every call: `--json` leaves out the parts of a small moderator's work.
            journal: str = next(Path(folder, "state").rglob("*.jsonl")).read_text()
        actions: list[list[str]] = [[one["owner"] or "", one["text"]] for one in closed["actions"]]
        shown: list[str] = [one["text"] for one in events if one["event"] in ("turn", "summary")]
        record: Record = Record(
            turns=[[one["speaker"], one["text"]] for one in events if one["event"] == "turn"],
            written="\n".join([*shown, closed["takeaways"], *(text for _, text in actions)]),
            closing=transcript.rpartition("\n## Summary\n")[2],
            actions=actions,
            tokens=sum(generated(json.loads(line)) for line in journal.splitlines()),
        )
        return record, transcript

    @contextmanager
    def model(self) -> Iterator["Model"]:
        with (
            tempfile.TemporaryDirectory() as folder,
            subprocess.Popen(
                self.command("__call"),
                cwd=folder,
                env=self.environment(folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            ) as child,
        ):
            yield Model(child, continues=self.backend.partition(":")[0] == "local")


def generated(event: dict[str, Any]) -> int:
    outcome: dict[str, Any] = event.get("reply") or event.get("failure") or {}
    return int(outcome.get("usage", {}).get("output", 0))


@dataclass
class Model:
    child: subprocess.Popen[str]
    # Whether the back end goes on from a call's `opening`.
    continues: bool
    tokens: int = 0

    def call(self, **call: object) -> str | None:
        """The reply, or None where the model had no whole sentence to add."""
        assert self.child.stdin and self.child.stdout
        print(json.dumps(call), file=self.child.stdin, flush=True)
        line: str = self.child.stdout.readline()
        if not line:
            raise Unusable("gaia-party stopped.")
        outcome: dict[str, Any] = json.loads(line)
        self.tokens += generated(outcome)
        if "reply" in outcome:
            return str(outcome["reply"]["text"])
        if outcome["failure"]["kind"] in ("empty", "truncated"):
            return None
        raise Unusable(outcome["failure"]["cause"])
