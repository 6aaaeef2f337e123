"""What is measured of a discussion. No judge, and nothing of gaia-party's own checks."""

import random
import re
from collections import Counter
from functools import cache

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from panels import Record, Topic, topics
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]
# A count, and what it is out of.
Share = tuple[float, float]

EMBEDDER: str = "Xenova/all-MiniLM-L6-v2"
SHORTEST_SENTENCE: int = 5
# Cosines. check.py shows them on sentences whose answer is known.
SAME_IDEA: float = 0.6
SAME_OBJECTION: float = 0.5
SAME_DEED: float = 0.6
REPEATED: float = 0.5
SHUFFLES: int = 200


@cache
def embedder() -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    tokenizer: Tokenizer = Tokenizer.from_file(hf_hub_download(EMBEDDER, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    options: onnxruntime.SessionOptions = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer, onnxruntime.InferenceSession(hf_hub_download(EMBEDDER, "onnx/model.onnx"), options)


@cache
def vector(text: str) -> Vectors:
    tokenizer, model = embedder()
    ids: NDArray[np.int64] = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean: Vectors = model.run(None, inputs)[0][0].mean(axis=0)
    return (mean / np.linalg.norm(mean)).astype(np.float32)


def closest(text: str, others: list[str]) -> float:
    return max((float(vector(text) @ vector(other)) for other in others), default=0.0)


def words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def sentences(text: str) -> list[str]:
    pieces: list[str] = [piece.strip(" -*#>[]") for piece in re.split(r"(?<=[.!?])\s+|\n", text)]
    return [piece for piece in pieces if len(words(piece)) >= SHORTEST_SENTENCE]


def masked(text: str, topic: Topic) -> str:
    """Without names and roles, which would tell speakers apart and make one idea look like two."""
    marks: str = "|".join(re.escape(mark) for guest in topic.guests for mark in (guest.name, guest.role))
    text = re.sub(rf"\((?:{marks})(?:, round \d+)?\)|(?:{marks})\**:", "", text)
    return re.sub(rf"\b(?:{marks})\b", "someone", text, flags=re.IGNORECASE)


def clusters(said: list[str]) -> int:
    """By average linkage."""
    centres: Vectors = np.array([vector(sentence) for sentence in said])
    sizes: list[int] = [1] * len(said)
    while len(sizes) > 1:
        # The product of two clusters' means is the mean cosine between their members.
        alike: Vectors = np.triu(centres @ centres.T, 1)
        if alike.max() < SAME_IDEA:
            break
        one, other = divmod(int(alike.argmax()), len(sizes))
        centres[one] = np.average(centres[[one, other]], axis=0, weights=[sizes[one], sizes[other]])
        sizes[one] += sizes.pop(other)
        centres = np.delete(centres, other, axis=0)
    return len(sizes)


def ideas(record: Record, topic: Topic) -> Share:
    """Clusters of sentences, out of the tokens generated."""
    return clusters(sentences(masked(record["written"], topic))), record["tokens"]


def new_ideas(record: Record, topic: Topic) -> Share:
    """The same, without the sentences that only give back what a persona holds."""
    given: list[str] = [one for guest in topic.guests for one in (guest.objection, *guest.beliefs)]
    said: list[str] = sentences(masked(record["written"], topic))
    return clusters([one for one in said if closest(one, given) < SAME_IDEA]), record["tokens"]


def on_topic(record: Record, topic: Topic) -> Share:
    """Turns that are nearer to their own question than to any other topic's. Rambling would pass for ideas."""
    others: list[str] = [one.question for one in topics() if one != topic]
    turns: list[str] = [masked(text, topic) for _, text in record["turns"]]
    return sum(closest(turn, [topic.question]) > closest(turn, others) for turn in turns), len(turns)


def repeats(record: Record, _: Topic) -> Share:
    """The guests' sentences that share half their word trigrams with an earlier one."""
    said: list[list[str]] = [words(sentence) for _, text in record["turns"] for sentence in sentences(text)]
    runs: list[set[tuple[str, ...]]] = [set(zip(one, one[1:], one[2:])) for one in said]
    again = (any(len(one & old) >= REPEATED * len(one | old) for old in runs[:at]) for at, one in enumerate(runs))
    return sum(again), len(runs)


def objections_in(text: str, topic: Topic) -> Share:
    """An objection is there if one sentence has its cue and is close to it in meaning."""
    said: list[str] = sentences(masked(text, topic))
    found = (
        closest(guest.objection, [one for one in said if re.search(guest.cues, one, re.IGNORECASE)]) >= SAME_OBJECTION
        for guest in topic.guests
    )
    return sum(found), len(topic.guests)


def objections_raised(record: Record, topic: Topic) -> Share:
    return objections_in("\n".join(text for _, text in record["turns"]), topic)


def objections_kept(record: Record, topic: Topic) -> Share:
    return objections_in(record["closing"], topic)


def grounded(record: Record, topic: Topic) -> Share:
    """Items that are close to a sentence of their owner's, and no closer to anyone else's."""

    def support(item: str, name: str) -> float:
        said: str = "\n".join(text for speaker, text in record["turns"] if speaker == name)
        return closest(masked(item, topic), sentences(masked(said, topic)))

    borne_out = (
        support(item, owner) >= max(SAME_DEED, *(support(item, guest.name) for guest in topic.guests))
        for owner, item in record["actions"]
    )
    return sum(borne_out), len(record["actions"])


def told_apart(record: Record, topic: Topic, shuffles: int) -> Share:
    """Everyone's first turn is left out, then everyone's second, and so on. Each goes to the speaker
    whose other turns are nearest. With `shuffles`, the mean over that many shufflings of the labels."""
    labels: list[str] = [speaker for speaker, _ in record["turns"]]
    if not labels:
        return 0, 0
    folds: list[int] = [labels[:at].count(speaker) for at, speaker in enumerate(labels)]
    turns: Vectors = np.array([vector(masked(text, topic)) for _, text in record["turns"]])
    groups: list[list[int]] = [[at for at, one in enumerate(folds) if one == fold] for fold in sorted(set(folds))]

    def right(names: list[str]) -> int:
        count: int = 0
        for group in groups:
            known: dict[str, list[int]] = {}
            for at, name in enumerate(names):
                if at not in group:
                    known.setdefault(name, []).append(at)
            centres: dict[str, Vectors] = {name: turns[places].mean(axis=0) for name, places in known.items()}
            for at in group:
                scores = ((turns[at] @ centre / np.linalg.norm(centre), name) for name, centre in centres.items())
                count += max(scores, default=(0, ""))[1] == names[at]
        return count

    def shuffled(chance: random.Random) -> list[str]:
        return [labels[at] for _, at in sorted(pair for group in groups for pair in zip(group, chance.sample(group, len(group))))]

    if not shuffles:
        return right(labels), len(labels)
    chance: random.Random = random.Random(0)
    return sum(right(shuffled(chance)) for _ in range(shuffles)) / shuffles, len(labels)


def voices(record: Record, topic: Topic) -> Share:
    return told_apart(record, topic, 0)


def voices_by_chance(record: Record, topic: Topic) -> Share:
    return told_apart(record, topic, SHUFFLES)


def longest_wait(record: Record, topic: Topic) -> int:
    """The most turns in a row that went by without one guest."""
    heard = ("".join("|" if speaker == guest.name else "." for speaker, _ in record["turns"]) for guest in topic.guests)
    return max(len(wait) for line in heard for wait in line.split("|"))


def spread(record: Record, topic: Topic) -> int:
    """The most turns that a guest had, less the fewest."""
    counts: Counter[str] = Counter(speaker for speaker, _ in record["turns"])
    return max(counts[guest.name] for guest in topic.guests) - min(counts[guest.name] for guest in topic.guests)
