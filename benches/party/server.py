"""A chat completions server on loopback that answers at once, a few words to an event and an event to a write."""

import json
import random
import re
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY_LENGTH: int = 1200
COMMON: list[str] = "the a of to and in we it is for that on with our not but".split()
SYLLABLES: list[str] = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def sentence(chance: random.Random) -> str:
    """Made-up words among common ones, so that no reply counts as a copy of another."""
    words: list[str] = [
        chance.choice(COMMON) if chance.random() < 0.45 else "".join(chance.choices(SYLLABLES, k=chance.randint(2, 4)))
        for _ in range(chance.randint(9, 17))
    ]
    return " ".join(words).capitalize() + "."


def reply(number: int, prompt: str) -> str:
    """A moderator who is asked for a ledger gives two points a turn, so that the ledger grows."""
    chance: random.Random = random.Random(number)
    turns: list[str] = re.findall(r"^Turn (\d+),", prompt, re.MULTILINE) if "NOTHING NEW" in prompt else []
    points: str = "".join(f"\n{tag}: {turn} | {sentence(chance)}" for turn in turns for tag in ("IDEA", "OBJECTION"))
    prose: str = "\n\n".join(" ".join(sentence(chance) for _ in range(6)) for _ in range(4))
    return prose[: REPLY_LENGTH - len(points) - 1] + "." + points


def events(text: str, words: int) -> Iterator[str]:
    head: dict[str, object] = {"id": "reply", "object": "chat.completion.chunk", "created": 0, "model": "gpt-4o-2024-08-06"}
    for piece in re.findall(rf"(?:\s*\S+){{1,{words}}}", text):
        yield json.dumps(head | {"choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": None}]})
    yield json.dumps(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
    yield json.dumps(head | {"choices": [], "usage": {"prompt_tokens": 900, "completion_tokens": 300, "total_tokens": 1200}})
    yield "[DONE]"


class Server(ThreadingHTTPServer):
    def __init__(self, words: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url: str = f"http://127.0.0.1:{self.server_port}/v1"
        self.words: int = words
        # When each request had arrived in full, by `time.perf_counter`.
        self.arrivals: list[float] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_POST(self) -> None:
        body: bytes = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.arrivals.append(time.perf_counter())
        text: str = reply(len(self.server.arrivals), json.loads(body)["messages"][-1]["content"])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events(text, self.server.words):
            chunk: str = f"data: {event}\n\n"
            self.wfile.write(f"{len(chunk):x}\r\n{chunk}\r\n".encode())
        self.wfile.write(b"0\r\n\r\n")

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass  # A client may leave as soon as it has its reply.

    def log_message(self, format: str, *args: object) -> None:
        pass
