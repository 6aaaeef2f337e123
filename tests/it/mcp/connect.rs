//! Adding the server to a coding agent's configuration.

use super::*;
use crate::sandbox::PROGRAM;

const CLAUDE: &str = ".claude.json";
const CODEX: &str = ".codex/config.toml";
const OPENCODE: &str = ".config/opencode/opencode.jsonc";

fn is_only_added_to(before: &str, after: &str) -> bool {
    let mut later = after.chars();
    before.chars().all(|c| later.any(|other| other == c))
}

#[test]
fn it_shows_the_entry_and_adds_it_only_on_a_yes() {
    let sandbox = Sandbox::new();
    let (args, file) =
        (["connect", "claude", "--backend", "ollama:qwen3"], sandbox.home.join(CLAUDE));
    for typed in ["", "n\n", "\n"] {
        assert_has(&sandbox.run_typing(&args, typed).exits(1).stdout, "ollama:qwen3");
        assert!(!file.exists());
    }
    sandbox.run_typing(&args, "Y\n").exits(0);
    let entry = json!({"command": PROGRAM, "args": ["mcp", "--backend", "ollama:qwen3"]});
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read(&file)).unwrap(),
        json!({"mcpServers": {"party": entry}})
    );
    sandbox.run(&["connect", "codex", "--backend", "nonsense", "--yes"]).exits(2);
}

#[test]
fn it_keeps_every_byte_of_a_file_as_people_save_it() {
    for (client, file, before) in [
        (
            "claude",
            CLAUDE,
            "{\n  \"z\": 1.50,\n  \"mcpServers\": {\n    \"other\": {\"command\": \"x\"}\n  },\n  \"a\": \"\\u00e9\"\n}",
        ),
        ("claude", CLAUDE, "\u{feff}{\r\n\t\"theme\": \"dark\"\r\n}\r\n"),
        ("claude", CLAUDE, "{\"theme\":\"dark\"}"),
        ("claude", CLAUDE, ""),
        ("claude", CLAUDE, r#"{"cut": "é\ud83d", "path": "C:\\udo"}"#),
        (
            "opencode",
            OPENCODE,
            "// Mine\n{\n  \"model\": \"a/b\", // the best\n  \"mcp\": {},\n}\n",
        ),
        (
            "codex",
            CODEX,
            "\u{feff}# Mine\r\nmodel = 'a'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x' # last",
        ),
        ("codex", CODEX, "[mcp_servers]\nother = {command = 'x'}\n"),
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(sandbox.home.join(file), before);
        let args = ["connect", client, "--yes", "--backend", r#"cmd:say "it's \ $HOME""#];
        sandbox.run(&args).exits(0);
        let after = sandbox.read(&file);
        assert!(is_only_added_to(before, &after) && after.contains(PROGRAM), "{after}");
        assert_eq!(after.replace("\r\n", "").contains('\n'), !before.contains('\r'), "{after:?}");
        assert_has(&sandbox.run(&args).exits(0).stdout, "connected already");
        assert_eq!(sandbox.read(&file), after);
    }
}

#[test]
fn a_file_that_cannot_take_the_entry_is_left_as_it_is() {
    for (client, file, before, words) in [
        (
            "claude",
            CLAUDE,
            r#"{"mcpServers": {"party": {"command": "other"}}}"#,
            "already has a server",
        ),
        ("claude", CLAUDE, r#"{"mcpServers": []}"#, "by hand"),
        ("claude", CLAUDE, "[]", "by hand"),
        ("opencode", OPENCODE, r#"{"mcp": "#, "Cannot read"),
        ("codex", CODEX, "mcp_servers = {other = {command = 'x'}}", "by hand"),
        ("codex", CODEX, "model = ", "Cannot read"),
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(sandbox.home.join(file), before);
        let refused = sandbox.run(&["connect", client, "--yes"]).exits(1);
        assert_has(&refused.stderr, words);
        assert_has(&refused.stderr, PROGRAM);
        assert_eq!(sandbox.read(&file), before);
    }
}

#[test]
fn codex_is_told_the_names_of_keys_and_never_a_value() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&[
        "connect",
        "codex",
        "--yes",
        "--backend",
        "openai:m@https://other/v1#TEAM_KEY",
        "--base-url",
        "https://host/v1#MY_KEY",
    ]);
    Outcome::of(
        command.env("MY_KEY", "sk-private").env("CODEX_HOME", sandbox.home.join("elsewhere")),
    )
    .exits(0);
    let written = sandbox.read(sandbox.home.join("elsewhere/config.toml"));
    assert_has(&written, "\"MY_KEY\"");
    assert_has(&written, "\"TEAM_KEY\"");
    assert_has(&written, "\"OPENAI_API_KEY\"");
    assert_lacks(&written, "sk-private");
}
