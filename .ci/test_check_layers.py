"""Shows that the check of the layers can fail, in each way that it should."""

import tempfile
import unittest
from pathlib import Path

from check_layers import faults_in


def faults(name, code):
    with tempfile.NamedTemporaryFile("w", suffix=".rs") as file:
        file.write(code)
        file.flush()
        return [fault.split(": ", 1)[1] for fault in faults_in(Path(file.name), name)]


class Layers(unittest.TestCase):
    def test_an_import_that_points_up_fails(self):
        for code in ["use crate::cli::Args;", "use crate::{text, cli};", "use super::super::cli;"]:
            self.assertEqual(faults("store/files.rs", code), ["store must not use cli"])
        self.assertEqual(
            faults("backend/mod.rs", "fn f(p: crate::party::Plan) {}"),
            ["backend must not use party"],
        )

    def test_io_fails_only_in_a_pure_module(self):
        for code in ["use std::fs;", "use std::{fmt, env};", "Instant::now()", "crate::clock::now()"]:
            self.assertEqual(len(faults("epic/supervisor/state.rs", code)), 1, code)
            self.assertEqual(faults("epic/runner/run.rs", code), [])

    def test_comments_tests_and_imports_that_point_down_pass(self):
        code = "// crate::cli\nuse crate::text;\n#[cfg(test)]\nmod tests {\n use std::fs;\n}"
        self.assertEqual(faults("party/mod.rs", code), [])


if __name__ == "__main__":
    unittest.main()
