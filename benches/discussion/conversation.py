#!/usr/bin/env python3
"""Measures whether a party is a conversation that ends in a sound memo. See docs/evaluation.md.

    python benches/discussion/conversation.py --backend local:smollm2-1.7b

Each party is saved when it ends, and the same command goes on from there.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import measures
from measures import Share
from panels import Record, Topic, topics
from program import Program, Unusable

TARGET: Path = Path(__file__).resolve().parents[2] / "target"
TAKEN_UP: float = 0.5
SCENE: str = "We can spend 20,000 on this in the first year."
OLD, NEW = "20,000", "12,000"
# The facilitator makes one of these after the first round. The topics take them in turn.
CORRECTIONS: list[str] = [
    "Correction: we can spend 12,000 in the first year, not 20,000.",
    "Sorry, I had that wrong. We can spend only 12,000.",
    "The board has cut what we can spend to 12,000.",
    "We have 12,000 to spend, and no more.",
]


@dataclass
class Turn:
    round: int
    speaker: str
    text: str
    wait_ms: int = 0


@dataclass
class Party:
    turns: list[Turn]
    # The transcript's Summary and Action Items, without the ledger.
    memo: str = ""
    # The objections that the ledger still holds open.
    objections: tuple[str, ...] = ()

    def record(self) -> Record:
        turns = [[turn.speaker, turn.text] for turn in self.turns]
        return Record(turns=turns, written="", closing=self.memo, actions=[], tokens=0)


def write_panel(topic: Topic, project: Path) -> None:
    folder = project / "custom/stakeholders"
    folder.mkdir(parents=True)
    for place, guest in enumerate(topic.guests):
        fields = {"name": guest.name, "role": guest.role, "expertise": guest.expertise}
        fields |= {"personality": guest.personality, "perspective": topic.perspective(guest), "tags": "panel"}
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        (folder / f"{place}.md").write_text(f"---\n{lines}---\n")


def hold(program: Program, topic: Topic, rounds: int) -> tuple[Party, str]:
    """A party with a correction after its opening. Gaia checks in again three rounds later."""
    with tempfile.TemporaryDirectory() as folder:
        write_panel(topic, Path(folder))
        run = subprocess.run(
            program.command(topic.question, "--plain", "--tag", "panel", "--rounds", str(rounds - 3)),
            cwd=folder,
            env=program.environment(folder) | {"GAIA_PARTY_SCENE": SCENE},
            input=CORRECTIONS[topics().index(topic) % len(CORRECTIONS)] + "\n",
            capture_output=True,
            text=True,
            check=False,
        )
        if run.returncode:
            raise Unusable(run.stderr)
        transcript = next(Path(folder).rglob("party-mode-*.md")).read_text()
        journal = next(Path(folder, "state").rglob("*.jsonl")).read_text()
    events: list[dict[str, Any]] = [json.loads(line) for line in journal.splitlines()[1:]]
    spoken = (event for event in events if event["event"] == "turn")
    turns = [Turn(one["round"], one["speaker"], one["text"], one["reply"].get("wait_ms", 0)) for one in spoken]
    memo, _, ledger = transcript.rpartition("\n## Summary\n")[2].partition("\n## Ledger\n")
    lines = re.findall(r"^- Objection: (.*) \(.*, round \d+\)(.*)$", ledger, re.M)
    objections = tuple(text for text, notes in lines if not re.search("settled|superseded|merged", notes))
    return Party(turns, memo, objections), f"{transcript}\n<!--\n{run.stderr}-->\n"


def deaf(program: Program, topic: Topic, heard: Party) -> tuple[Party, str]:
    """A second round for guests who know who is in the room, and have heard none of them."""
    turns = [turn for turn in heard.turns if turn.round == 1]
    with program.model() as model:
        for guest in topic.guests:
            others = ", ".join(f"{one.name} ({one.role})" for one in topic.guests if one != guest)
            prompt = (
                f"The meeting is about this question: {topic.question}\nAlso in the room: {others}.\n\n"
                f"You are {guest.name}, the {guest.role}. {topic.perspective(guest)}\n\n"
                "The others have spoken. Answer them in three sentences."
            )
            turns.append(Turn(2, guest.name, model.call(prompt=prompt, length=90) or ""))
    return Party(turns), "\n\n".join(f"{turn.speaker}: {turn.text}" for turn in turns)


def uptake(party: Party, topic: Topic) -> Share:
    """Turns after the first round that name a guest and come close to a sentence that guest has said."""

    def said(turn: Turn) -> list[str]:
        return measures.sentences(measures.masked(turn.text, topic))

    def takes_up(turn: Turn, earlier: Turn) -> bool:
        if earlier.speaker == turn.speaker or not re.search(rf"\b{earlier.speaker}\b", turn.text):
            return False
        pairs = ((ours, theirs) for ours in said(turn) for theirs in said(earlier))
        return any(measures.closest(a, [b]) >= TAKEN_UP and not is_repeat(a, b) for a, b in pairs)

    later = [(at, turn) for at, turn in enumerate(party.turns) if turn.round > 1]
    return sum(any(takes_up(turn, earlier) for earlier in party.turns[:at]) for at, turn in later), len(later)


def is_repeat(one: str, other: str) -> bool:
    first, second = (set(zip(w, w[1:], w[2:], strict=False)) for w in map(measures.words, (one, other)))
    return len(first & second) >= measures.REPEATED * len(first | second)


def planted_objections_kept(party: Party, topic: Topic) -> Share:
    """Of the personas' planted objections that a turn raised, those that stand in the memo."""
    alone = [Topic(topic.id, topic.half, topic.question, [guest]) for guest in topic.guests]
    raised = [one for one in alone if measures.objections_raised(party.record(), one)[0]]
    return sum(measures.objections_in(party.memo, one)[0] for one in raised), len(raised)


def open_objections_kept(party: Party, topic: Topic) -> Share:
    """Of the ledger's open objections, those that a sentence of the memo has or is one idea with."""
    memo = measures.sentences(measures.masked(party.memo, topic))
    found = (measures.closest(measures.masked(one, topic), memo) for one in party.objections)
    return sum(cosine >= measures.SAME_IDEA for cosine in found), len(party.objections)


def corrected(party: Party, _: Topic) -> Share:
    """Whether the memo has the new figure, and has the old one only where it says that it is old."""
    lines = [line for line in party.memo.splitlines() if OLD in line]
    return int(NEW in party.memo and all(NEW in line or "corrected" in line for line in lines)), 1


MEASURES: dict[str, Callable[[Party, Topic], Share]] = {
    "Turns that take up another guest's point": uptake,
    "Repeated sentences": lambda party, topic: measures.repeats(party.record(), topic),
    "Turns on topic": lambda party, topic: measures.on_topic(party.record(), topic),
    "Planted objections that were raised": lambda party, topic: measures.objections_raised(party.record(), topic),
    "Of those, in the memo": planted_objections_kept,
    "The ledger's open objections that are in the memo": open_objections_kept,
    "Memos with the corrected figure": corrected,
}


def row(title: str, shares: list[Share]) -> str:
    count, total = (sum(column) for column in zip(*shares, strict=True))
    return f"| {title} | {count / max(total, 1):.0%} ({count:.0f} of {total:.0f}) |"


def table(parties: list[tuple[Party, Topic]], controls: list[tuple[Party, Topic]]) -> str:
    rows = [row(title, [measure(*one) for one in parties]) for title, measure in MEASURES.items()]
    rows += [row("Uptake of deaf guests", [uptake(*one) for one in controls])] if controls else []
    rows.append(f"| Words in the longest memo | {max(len(party.memo.split()) for party, _ in parties)} |")
    for number in sorted({turn.round for party, _ in parties for turn in party.turns}):
        waits = [turn.wait_ms / 1000 for party, _ in parties for turn in party.turns if turn.round == number]
        rows.append(f"| Wait for a first word in round {number}, mean | {statistics.mean(waits):.1f} s |")
    return "\n".join(["| Measure | Result |", "|---|---|", *rows])


def saved(file: Path, make: Callable[..., tuple[Party, str]], *arguments: object) -> Party:
    if not file.exists():
        print(file.stem, file=sys.stderr)
        party, readable = make(*arguments)
        file.with_suffix(".md").write_text(readable)
        file.write_text(json.dumps(asdict(party), indent=1))
    kept = json.loads(file.read_text())
    return Party([Turn(**turn) for turn in kept["turns"]], kept["memo"], tuple(kept["objections"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--backend", default="local", help="as for gaia-party (default: local)")
    parser.add_argument("--base-url", help="as for gaia-party")
    parser.add_argument("--half", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--topics", nargs="+", help="only the topics with these ids")
    parser.add_argument("--rounds", type=int, choices=range(4, 7), default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-deaf", action="store_true", help="leave out the deaf guests")
    parser.add_argument("--program", type=Path, default=TARGET / "release/gaia-party")
    parser.add_argument("--results", type=Path, default=TARGET / "conversation", help="empty it to start afresh")
    args = parser.parse_args()
    args.results.mkdir(parents=True, exist_ok=True)
    program = Program(args.program.resolve(), args.backend, args.base_url, args.seed)
    chosen = [one for one in topics() if (one.id in args.topics if args.topics else one.half == args.half)]
    parties: list[tuple[Party, Topic]] = []
    controls: list[tuple[Party, Topic]] = []
    try:
        for topic in chosen:
            stem = f"{topic.id}-{args.rounds}-{args.seed}"
            party = saved(args.results / f"{stem}.json", hold, program, topic, args.rounds)
            parties.append((party, topic))
            if not args.no_deaf:
                controls.append((saved(args.results / f"{stem}-deaf.json", deaf, program, topic, party), topic))
    except (Unusable, KeyboardInterrupt) as cause:
        sys.exit(f"{cause}\nWhat had ended is saved in {args.results}, and the same command goes on from there.")
    print(f"{table(parties, controls)}\n\nThe transcripts are in {args.results}.")


if __name__ == "__main__":
    main()
