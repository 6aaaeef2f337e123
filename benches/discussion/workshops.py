#!/usr/bin/env python3
"""Measures the ideas of `brainstorm` and the facts that `decide` pools. See docs/evaluation.md.

    python benches/discussion/workshops.py --backend local:smollm2-1.7b

Each run is saved when it ends, and the same command goes on from there.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import measures
from conversation import TARGET, write_panel
from panels import Topic, topics
from program import Program, Unusable, generated

RELEVANT: float = 0.25
Run = dict[str, Any]


def challenge(topic: Topic) -> str:
    listed = tomllib.loads(Path(__file__).with_name("topics.toml").read_text())["topic"]
    return next(str(one["challenge"]) for one in listed if one["id"] == topic.id)


def brainstorm(program: Program, topic: Topic) -> Run:
    """Three guests who have only a name and a role. Every call's tokens count, the vote's and the memo's too."""
    with tempfile.TemporaryDirectory() as folder:
        stakeholders = Path(folder, "custom/stakeholders")
        stakeholders.mkdir(parents=True)
        for place, guest in enumerate(topic.guests[:3]):
            (stakeholders / f"{place}.md").write_text(f"---\nname: {guest.name}\nrole: {guest.role}\n---\n")

        def run(*words: str) -> str:
            done = subprocess.run(
                program.command(*words), cwd=folder, env=program.environment(folder), capture_output=True, text=True
            )
            if done.returncode:
                raise Unusable(done.stderr)
            return done.stdout

        run("run", challenge(topic), "--stakeholders", "--agenda", "brainstorm")
        ideas = [idea["text"] for idea in json.loads(run("export", "--format", "json"))["ideas"]]
        journal = next(Path(folder, "state").rglob("*.jsonl")).read_text()
        tokens = sum(generated(json.loads(line)) for line in journal.splitlines())
        return {"ideas": ideas, "tokens": tokens, "text": run("export")}


def list_items(text: str) -> list[str]:
    return re.findall(r"^\s*\d+[.)]\s+(.+)$", text, re.M)


def one_prompt(program: Program, topic: Topic, tokens: int) -> Run:
    """One numbered list. Whenever the model stops, it is given the next number, until it has had `tokens`."""
    prompt = (
        f"{challenge(topic)}\n\nGive a numbered list of as many different ideas as you can. "
        "Give each in under ten words, starting with a verb."
    )
    text = ""
    with program.model() as model:
        while model.tokens < tokens:
            opening = f"{text}\n{len(list_items(text)) + 1}.".strip()
            reply = model.call(prompt=prompt, opening=opening, length=tokens - model.tokens) or text
            text = reply if model.continues else f"{text}\n{reply}"
        return {"ideas": list_items(text), "tokens": model.tokens, "text": text}


def pooling(program: Program, topic: Topic) -> Run:
    """The turns of `decide` up to the end of its first phase, after which opinions are asked for."""
    said: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        write_panel(topic, Path(folder))
        command = program.command("run", topic.question, "--tag", "panel", "--agenda", "decide", "--json")
        with subprocess.Popen(
            command, cwd=folder, env=program.environment(folder), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as party:
            for event in map(json.loads, party.stdout or []):
                if event["event"] == "phase_started" and event["phase"] > 0:
                    break
                said += [event["text"]] if event["event"] == "turn" else []
            party.terminate()
    return {"text": "\n".join(said)}


def distinct(ideas: list[str], question: str) -> int:
    relevant = [idea for idea in ideas if measures.closest(idea, [question]) >= RELEVANT]
    return measures.clusters(relevant) if relevant else 0


def saved(file: Path, make: Callable[..., Run], *arguments: object) -> Run:
    if not file.exists():
        print(file.stem, file=sys.stderr)
        run = make(*arguments)
        file.with_suffix(".md").write_text(run["text"])
        file.write_text(json.dumps(run, indent=1))
    return dict(json.loads(file.read_text()))


def row(program: Program, topic: Topic, results: Path) -> str:
    stem = f"{topic.id}-{program.seed}"
    ours = saved(results / f"{stem}-brainstorm.json", brainstorm, program, topic)
    plain = saved(results / f"{stem}-list.json", one_prompt, program, topic, ours["tokens"])
    pooled, held = measures.objections_in(saved(results / f"{stem}-facts.json", pooling, program, topic)["text"], topic)
    counts = [distinct(run["ideas"], challenge(topic)) for run in (ours, plain)]
    cells = [f"{count} of {len(run['ideas'])}" for count, run in zip(counts, (ours, plain), strict=True)]
    cells += [f"{counts[0] / max(counts[1], 1):.2f}", f"{ours['tokens']} / {plain['tokens']}", f"{pooled} of {held}"]
    return f"| {topic.id} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--backend", default="local", help="as for gaia-party (default: local)")
    parser.add_argument("--base-url", help="as for gaia-party")
    parser.add_argument("--half", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--topics", nargs="+", help="only the topics with these ids")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--program", type=Path, default=TARGET / "release/gaia-party")
    parser.add_argument("--results", type=Path, default=TARGET / "workshops", help="empty it to start afresh")
    args = parser.parse_args()
    args.results.mkdir(parents=True, exist_ok=True)
    program = Program(args.program.resolve(), args.backend, args.base_url, args.seed)
    chosen = [one for one in topics() if (one.id in args.topics if args.topics else one.half == args.half)]
    try:
        rows = [row(program, topic, args.results) for topic in chosen]
    except (Unusable, KeyboardInterrupt) as cause:
        sys.exit(f"{cause}\nWhat had ended is saved in {args.results}, and the same command goes on from there.")
    print("| Topic | Distinct relevant ideas | The same from one prompt | Ratio | Tokens | Facts pooled |")
    print("\n".join(["|---|---|---|---|---|---|", *rows, f"\nThe transcripts are in {args.results}."]))


if __name__ == "__main__":
    main()
