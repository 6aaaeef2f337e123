#!/usr/bin/env python3
"""Fails on an import that points up the layers, and on I/O in a pure module.

docs/architecture.md explains the layers. Tests are exempt from both rules.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A module may use those of its own layer and of the layers below it.
LAYERS: list[list[str]] = [
    ["cli"],
    ["tui"],
    ["epic"],
    ["session"],
    ["config"],
    ["store"],
    ["backend"],
    ["inference"],
    ["party"],
    ["roster", "transcript"],
    ["call", "clock", "error", "secrets", "templates", "text", "yaml"],
]
# These lie lower, and are still none of that module's business.
UNKNOWN_TO: dict[str, set[str]] = {
    "backend": {"party", "roster", "transcript"},
    "inference": {"party", "roster", "transcript", "call"},
}
PURE: tuple[str, ...] = ("party/", "roster/", "transcript/", "epic/supervisor/")
IMPURE_MODULES: set[str] = {"session", "config", "store", "backend", "clock"}
IO = re.compile(
    r"\bstd::(?:\{[^;]*\b)?(?:fs|env|io|net|process|thread)\b"
    r"|\b(?:tokio|reqwest|walkdir|tempfile)::"
    r"|\b(?:SystemTime|Instant|Local|Utc)::now\b"
    r"|\.(?:exists|is_file|is_dir|metadata|canonicalize|read_dir)\(\)"
    r"|\be?print(?:ln)?!"
)
DEPTH: dict[str, int] = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def code_of(path: Path) -> str:
    """The file without its comments and its test module, with its lines in place."""
    code = re.split(r"^#\[cfg\(test\)\]\nmod \w+ \{", path.read_text(), flags=re.M)[0]
    return re.sub(r"^[ \t]*//.*", "", code, flags=re.M)


def modules_used(code: str, levels: int) -> Iterator[tuple[int, str]]:
    """Each top-level module that the code names, with its offset. The file is `levels` deep."""
    root = rf"(?:\bcrate::|(?<!::)\b(?:super::){{{levels}}})"
    for found in re.finditer(root + r"(\w+|\{[^;]*)", code):
        for name in re.findall(r"(?:^|[{,]\s*)(\w+)", found[1]):
            if name in DEPTH:
                yield found.start(), name


def faults_in(path: Path, name: str) -> Iterator[str]:
    code, own = code_of(path), name.split("/")[0].removesuffix(".rs")
    if own not in DEPTH:
        yield f"{path}: the module {own} is in no layer"
        return
    faults: list[tuple[int, str]] = []
    for offset, used in modules_used(code, name.removesuffix("/mod.rs").count("/") + 1):
        if DEPTH[used] < DEPTH[own] or used in UNKNOWN_TO.get(own, set()):
            faults.append((offset, f"{own} must not use {used}"))
        elif name.startswith(PURE) and used in IMPURE_MODULES:
            faults.append((offset, f"a pure module must not use {used}"))
    if name.startswith(PURE):
        faults += [(io.start(), f"a pure module must not use {io[0]}") for io in IO.finditer(code)]
    for offset, fault in faults:
        line = code.count("\n", 0, offset) + 1
        yield f"{path}:{line}: {fault}"


def main(source: Path) -> int:
    faults: list[str] = []
    for path in sorted(source.rglob("*.rs")):
        name = path.relative_to(source).as_posix()
        if not re.search(r"(^|/)tests[/.]|^(lib|main|fuzz)\.rs", name):
            faults += faults_in(path, name)
    print("\n".join(faults) or "The layers hold.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else "src")))
