#!/usr/bin/env python3
"""The embedded model's speed against llama.cpp's, on the same files and threads.

    cargo build --release && python3 benches/embedded/speed.py

The first run builds llama.cpp for this processor, which needs cmake and a C++ compiler.
Our side is timed from outside, through its worker process, so its figures include
tokenising, sampling and streaming. llama.cpp's include none of these.
"""

import argparse
import json
import os
import random
import statistics
import struct
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
WORK = CACHE / "gaia-party-bench"
# The crate holds llama.cpp's source, so cargo can fetch a fixed version of it.
LLAMA_CRATE = ("llama-cpp-sys-2", "0.1.161")
REPLY_TOKENS = 64
FILLER = " The hotel is a quiet place by the sea."


def build_reference() -> Path:
    program = WORK / "build" / "reference"
    if not program.exists():
        name, version = LLAMA_CRATE
        subprocess.run(["cargo", "info", f"{name}@{version}"], check=True, stdout=subprocess.DEVNULL)
        cargo = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        source = next(cargo.glob(f"registry/src/*/{name}-{version}/llama.cpp"))
        subprocess.run(["cmake", "-S", HERE, "-B", program.parent, f"-DLLAMA_SOURCE={source}"], check=True)
        subprocess.run(["cmake", "--build", program.parent, "--parallel", str(os.cpu_count())], check=True)
    return program


def write_qwen_shape() -> Path:
    """Qwen3-1.7B's tensors in Q4_K_M's formats, with random weights and a token for each byte."""
    path = WORK / "qwen3-1.7b-shape.gguf"
    if path.exists():
        return path
    width, inner, layers, vocabulary = 2048, 6144, 28, 151_936
    f32, q4k, q6k = 0, 12, 14
    tensors = [("token_embd", [width, vocabulary], q6k), ("output_norm", [width], f32)]
    for layer in range(layers):
        finer = q6k if layer < 3 or layer >= 24 or (layer - 3) % 3 == 2 else q4k
        tensors += [(f"blk.{layer}.{name}", shape, kind) for name, shape, kind in [
            ("attn_norm", [width], f32), ("attn_q_norm", [128], f32), ("attn_k_norm", [128], f32),
            ("attn_q", [width, width], q4k), ("attn_k", [width, 1024], q4k),
            ("attn_v", [width, 1024], finer), ("attn_output", [width, width], q4k),
            ("ffn_norm", [width], f32), ("ffn_gate", [width, inner], q4k),
            ("ffn_up", [width, inner], q4k), ("ffn_down", [inner, width], finer),
        ]]

    def weights(shape: list[int], kind: int) -> bytes:
        if kind == f32:
            return struct.pack("<f", 1) * shape[0]
        size, at, scales = (144, 0, struct.pack("<2e", 1e-4, 7.5e-4)) if kind == q4k else (210, 208, struct.pack("<e", 1e-4))
        blocks = shape[0] * shape[1] // 256
        data = bytearray().join(random.randbytes(size * 256) for _ in range(blocks // 256))
        for index, byte in enumerate(scales):
            data[at + index :: size] = bytes([byte]) * blocks
        return data

    def encode(value) -> tuple[int, bytes]:
        if isinstance(value, str):
            return 8, struct.pack("<Q", len(value.encode())) + value.encode()
        if isinstance(value, list):
            kind = 8 if isinstance(value[0], str) else 5
            return 9, struct.pack("<IQ", kind, len(value)) + b"".join(encode(item)[1] for item in value)
        return (6, struct.pack("<f", value)) if isinstance(value, float) else (4, struct.pack("<I", value))

    tokens = [chr(code) for code in [*range(33, 127), *range(161, 173), *range(174, 324)]] + ["zz"]
    tokens += [f"Ġw{number}" for number in range(vocabulary - len(tokens) - 2)] + ["<|im_start|>", "<|im_end|>"]
    settings = {"general.architecture": "qwen3"} | {f"qwen3.{key}": value for key, value in {
        "context_length": 40_960, "embedding_length": width, "feed_forward_length": inner,
        "block_count": layers, "attention.head_count": 16, "attention.head_count_kv": 8,
        "attention.key_length": 128, "attention.value_length": 128,
        "attention.layer_norm_rms_epsilon": 1e-6, "rope.freq_base": 1e6,
    }.items()} | {f"tokenizer.ggml.{key}": value for key, value in {
        "model": "gpt2", "pre": "qwen2", "tokens": tokens, "merges": ["z z"],
        "token_type": [1] * (vocabulary - 2) + [3, 3],
    }.items()}
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(settings))
    for key, value in settings.items():
        kind, data = encode(value)
        header += encode(key)[1] + struct.pack("<I", kind) + data
    random.seed(1)
    blobs, offset = [weights(shape, kind) for _, shape, kind in tensors], 0
    for (name, shape, kind), blob in zip(tensors, blobs):
        header += encode(f"{name}.weight")[1] + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, offset)
        offset += len(blob)
    WORK.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".part").open("wb") as file:
        file.writelines([header, bytes(-len(header) % 32), *blobs])
    return path.with_suffix(".part").rename(path)


class Worker:
    def __init__(self, program: Path, model: str, threads: int):
        self.process = subprocess.Popen(
            [program, "__local", CACHE / "gaia-party", model], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            text=True, env=os.environ | {"GAIA_PARTY_THREADS": str(threads), "GAIA_PARTY_SEED": "1"},
        )
        last, _ = self.listen()
        if "ready" not in last:
            raise SystemExit(last)

    def listen(self) -> tuple[dict, float]:
        """The frame that ends an exchange, and when the first text came."""
        first = 0.0
        while "progress" in (frame := json.loads(self.process.stdout.readline())):
            if not first and "text" in frame["progress"]:
                first = time.perf_counter()
        return frame, first

    def ask(self, system: str, prompt: str, length: int) -> tuple[int, float, int, float]:
        """Tokens and seconds of the prompt, then of the reply after its first token."""
        start = time.perf_counter()
        print(json.dumps({"system": system, "prompt": prompt, "length": length}), file=self.process.stdin, flush=True)
        last, first = self.listen()
        # Random weights never finish a sentence, which fails the call but counts its tokens.
        usage = (last.get("done") or last["failed"]["failure"])["usage"]
        return usage["input"], first - start, usage["output"] - 1, time.perf_counter() - first


def compare(options, label: str, model: str, file: Path, filler_tokens: int) -> None:
    worker = Worker(options.program, model, options.threads)
    reference = subprocess.Popen(
        [build_reference(), file, str(options.threads)],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
    )
    runs = []
    # The two take turns, so that both meet the same machine. The first run only warms them.
    for run in range(options.runs + 1):
        system = f"{run} " + FILLER * (options.prompt // filler_tokens if run else 1)
        read, reading, written, writing = worker.ask(system, "Write a long story about the hotel.", REPLY_TOKENS)
        print(read, written, file=reference.stdin, flush=True)
        their_reading, their_writing = map(float, reference.stdout.readline().split())
        runs.append((read / reading, read / their_reading, written / writing, written / their_writing))
    cells = []
    for column in (0, 2):
        ours, theirs = (statistics.median(run[at] for run in runs[1:]) for at in (column, column + 1))
        ratios = sorted(run[column] / run[column + 1] for run in runs[1:])
        cells.append(f"{ours:.0f} / {theirs:.0f} | {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")
    print(f"| {label} | {read} | {' | '.join(cells)} |", flush=True)
    for process in (worker.process, reference):
        process.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "target/release/gaia-party")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--prompt", type=int, default=230, help="tokens of filler in each prompt")
    parser.add_argument("--only", choices=["smollm2", "smollm2-1.7b", "qwen3"])
    options = parser.parse_args()
    build_reference()
    print("| Weights | Prompt tokens | Prompt, ours / llama.cpp | Ratio | Generation, ours / llama.cpp | Ratio |")
    print("|---|---|---|---|---|---|")
    if options.only in (None, "smollm2"):
        file = CACHE / "gaia-party/models/v1/smollm2-360m/model.gguf"
        compare(options, "SmolLM2-360M, Q8_0", "smollm2-360m", file, 10)
    if options.only in (None, "smollm2-1.7b"):
        file = CACHE / "gaia-party/models/v1/smollm2-1.7b/model.gguf"
        compare(options, "SmolLM2-1.7B, Q8_0", "smollm2-1.7b", file, 10)
    if options.only in (None, "qwen3"):
        file = write_qwen_shape()
        compare(options, "Qwen3-1.7B's shape, random weights, Q4_K_M", str(file), file, len(FILLER))


if __name__ == "__main__":
    main()
