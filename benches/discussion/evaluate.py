#!/usr/bin/env python3
# /// script
# requires-python = ">=3.11"
# dependencies = ["huggingface_hub", "numpy", "onnxruntime", "tokenizers<1"]
# ///
"""Compares a party with two simpler ways of asking the same model. See docs/discussion.md.

    cargo build --release && uv run benches/discussion/evaluate.py --backend local:smollm2-360m

Each discussion is saved when it ends, and the same command goes on from there.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

import baselines
import measures
from measures import Share
from panels import Record, Topic, topics
from program import Program, Unusable

Runs = list[tuple[Record, Topic]]
Measure = Callable[[Record, Topic], Share]

TARGET: Path = Path(__file__).resolve().parents[2] / "target"
CONDITIONS: dict[str, str] = {"party": "Party", "single": "One prompt", "independent": "Independent answers"}


def discuss(program: Program, topic: Topic, condition: str, folder: Path) -> Record:
    file: Path = folder / f"{topic.id}-{program.seed}-{condition}.json"
    if file.exists():
        saved: Record = json.loads(file.read_text())
        return saved
    print(f"{topic.id}, seed {program.seed}: {condition}", file=sys.stderr)
    if condition == "party":
        record, readable = program.party(topic)
    else:
        budget: int = discuss(program, topic, "party", folder)["tokens"]
        with program.model() as model:
            record = (baselines.single_prompt if condition == "single" else baselines.independent)(model, topic, budget)
        readable = record["written"]
    file.with_suffix(".md").write_text(readable)
    # An interrupted write must not pass for a result.
    file.with_suffix(".part").write_text(json.dumps(record, indent=1))
    file.with_suffix(".part").replace(file)
    return record


def pooled(measure: Measure, runs: Runs) -> Share:
    shares: list[Share] = [measure(*run) for run in runs]
    return sum(count for count, _ in shares), sum(total for _, total in shares)


def rate(measure: Measure, runs: Runs) -> float:
    count, total = pooled(measure, runs)
    return count / total if total else float("nan")


def table(results: dict[str, Runs]) -> str:
    def share(measure: Measure) -> Callable[[Runs], str]:
        return lambda runs: "{:.0%} ({:.0f} of {:.0f})".format(rate(measure, runs), *pooled(measure, runs))

    def ideas(title: str, measure: Measure) -> dict[str, Callable[[Runs], str]]:
        def against_single(runs: Runs) -> str:
            each: list[float] = [rate(measure, [a]) / rate(measure, [b]) for a, b in zip(runs, results["single"])]
            return f"{rate(measure, runs) / rate(measure, results['single']):.2f} ({min(each):.2f} to {max(each):.2f})"

        return {
            f"{title} in 1,000 tokens": lambda runs: f"{1000 * rate(measure, runs):.1f}",
            **({f"{title}, over one prompt's (range)": against_single} if "single" in results else {}),
        }

    rows: dict[str, Callable[[Runs], str]] = {
        "Tokens generated, mean": lambda runs: f"{sum(record['tokens'] for record, _ in runs) / len(runs):.0f}",
        **ideas("Distinct ideas", measures.ideas),
        **ideas("Ideas not in a persona", measures.new_ideas),
        "Turns on topic": share(measures.on_topic),
        "Repeated sentences": share(measures.repeats),
        "Planted objections raised": share(measures.objections_raised),
        "Planted objections in the closing record": share(measures.objections_kept),
        "Words in the closing record, mean": lambda runs: f"{sum(len(record['closing'].split()) for record, _ in runs) / len(runs):.0f}",
        "Action items grounded": share(measures.grounded),
        "Speakers told apart": share(measures.voices),
        "The same, over shuffled labels": lambda runs: f"{rate(measures.voices, runs) / rate(measures.voices_by_chance, runs):.2f}",
        "Longest wait, in turns": lambda runs: str(max(measures.longest_wait(*run) for run in runs)),
        "Widest spread of turn counts": lambda runs: str(max(measures.spread(*run) for run in runs)),
    }
    lines: list[list[str]] = [["Measure", *(CONDITIONS[name] for name in results)], ["---"] * (len(results) + 1)]
    lines += [[title, *map(cell, results.values())] for title, cell in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--backend", default="local", help="as for gaia-party (default: local)")
    parser.add_argument("--base-url", help="as for gaia-party")
    parser.add_argument("--half", choices=["held-out", "tuning"], default="held-out", help="which topics (default: held-out)")
    parser.add_argument("--seeds", type=int, choices=range(1, 101), default=1, metavar="N", help="runs of each topic (default: 1)")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--program", type=Path, default=TARGET / "release/gaia-party")
    parser.add_argument("--results", type=Path, help="the folder (default: target/discussion/BACKEND); empty it to start afresh")
    args: argparse.Namespace = parser.parse_args()
    if not args.program.is_file():
        sys.exit(f"There is no {args.program}. Run `cargo build --release`, or pass --program.")
    folder: Path = args.results or TARGET / "discussion" / re.sub(r"[^\w.]+", "-", args.backend)
    folder.mkdir(parents=True, exist_ok=True)
    # Before any tokens are spent, in case it cannot be had.
    measures.embedder()
    results: dict[str, Runs] = {condition: [] for condition in args.conditions}
    try:
        for seed in range(1, args.seeds + 1):
            program: Program = Program(args.program.resolve(), args.backend, args.base_url, seed)
            for topic in (topic for topic in topics() if topic.half == args.half):
                for condition, runs in results.items():
                    runs.append((discuss(program, topic, condition, folder), topic))
    except (Unusable, KeyboardInterrupt) as cause:
        sys.exit(f"{cause}\nWhat had ended is saved in {folder}, and the same command goes on from there.")
    print(f"{table(results)}\n\nThe discussions are in {folder}.")


if __name__ == "__main__":
    main()
