//! Our own copies of the real clients and installers, with no network.

use std::path::Path;

use super::*;
use crate::mock::agents::{Agent, LATER_PATH, offline};
use crate::mock::{Answer, Mock, Request};
use crate::sandbox::PROGRAM;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const TOOLS: [&str; 4] = ["party_start", "party_wait", "party_steer", "party_finish"];

/// The agent's model. It finds the party's id in what the client has shown it.
fn facilitator(prefix: &str) -> Mock {
    let [start, wait, steer, finish] = TOOLS.map(|tool| &*format!("{prefix}{tool}").leak());
    Mock::start(move |request: &Request| {
        let results = request.tool_results();
        let field =
            |name: &str| results.last()?.split(&format!("\"{name}\":\"")).nth(1)?.split('"').next();
        let id = field("id");
        match results.len() {
            _ if !request.text().contains("party_start") => Answer::text("A title"),
            0 => Answer::Tool(
                start,
                json!({"topic": "Buffet?", "invite": ["Winston", "Mary"], "rounds": 1}),
            ),
            1 => Answer::Tool(wait, json!({"id": id, "after": 0})),
            2 => Answer::Tool(steer, json!({"id": id, "text": "Think of the cost."})),
            3 => Answer::Tool(finish, json!({"id": id})),
            _ => Answer::text(results.join("\n")),
        }
    })
}

/// OpenCode 2 offers a server's tools to a script, and only once it has connected in the background.
fn scripting_facilitator() -> Mock {
    const SCRIPT: &str = r#"
        const {id} = await tools.party.party_start({topic: "Buffet?", invite: ["Winston", "Mary"], rounds: 1});
        const heard = await tools.party.party_wait({id, after: 0});
        await tools.party.party_steer({id, text: "Think of the cost."});
        return [heard, await tools.party.party_finish({id})];"#;
    Mock::start(|request: &Request| match request.tool_results().pop() {
        _ if request.body["tools"].is_null() => Answer::text("A title"),
        Some(result) if !result.contains("Not yet") => Answer::text(result),
        _ if request.text().contains("tools.party.party_start") => {
            Answer::Tool("execute", json!({"code": SCRIPT}))
        }
        _ => {
            Answer::Tool("execute", json!({"code": format!("return 'Not yet {}'", request.number)}))
        }
    })
}

/// The agent's own program, set up to use `model`, with ours on its path.
fn program(agent: Agent, sandbox: &Sandbox, model: &Mock, args: &[&str]) -> Command {
    let set_up = agent.command(sandbox, model, &[]);
    let variables = || set_up.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let path = variables().find(|(name, _)| *name == "PATH").unwrap().1.display();
    let mut command = Command::new(agent.backend().split(':').next().unwrap());
    command
        .args(args)
        .current_dir(&sandbox.project)
        .stdin(Stdio::null())
        .env_clear()
        .envs(variables());
    command
        .env("PATH", format!("{path}:{}", Path::new(PROGRAM).parent().unwrap().display()))
        .env("PARTY_KEY", "sk-party");
    command
}

fn asking(agent: Agent, sandbox: &Sandbox, model: &Mock) -> Command {
    let args: &[&str] = match agent {
        Agent::Claude => {
            &["-p", "Hold a party.", "--allowedTools", "mcp__party", "mcp__plugin_gaia-party_party"]
        }
        Agent::Codex => &["exec", "--skip-git-repo-check", "--model", "gpt-5.5", "Hold a party."],
        Agent::OpenCode2 => &["run", "--standalone", "--model", "mock/m1", "Hold a party."],
        _ => &["run", "--model", "mock/m1", "Hold a party."],
    };
    program(agent, sandbox, model, args)
}

#[track_caller]
fn assert_holds_a_party(mut asking: Command, sandbox: &Sandbox) {
    let told = Outcome::of(&mut asking).exits(0).stdout;
    for part in ["Mary proposes plan1.", "Write plan1 down", "party-mode-"] {
        assert_has(&told, part);
    }
    assert_has(&scripted::transcript(sandbox), "Think of the cost.");
}

fn holds_a_party_once_connected(agent: Agent, model: fn() -> Mock) {
    offline(|| {
        let (sandbox, model) = (Sandbox::new(), model());
        let asking = asking(agent, &sandbox, &model);
        let backend = scripted::speakers(&sandbox, r#"[ "$PARTY_KEY" = sk-party ] || exit 1"#);
        let client = agent.backend().split(':').next().unwrap();
        sandbox
            .run(&[
                "connect",
                client,
                "--yes",
                "--backend",
                &backend,
                "--base-url",
                "http://localhost#PARTY_KEY",
            ])
            .exits(0);
        assert_holds_a_party(asking, &sandbox);
    });
}

#[test]
#[ignore = "installs and runs Claude Code"]
fn claude_code_holds_a_party() {
    holds_a_party_once_connected(Agent::Claude, || facilitator("mcp__party__"));
}

#[test]
#[ignore = "installs and runs Codex"]
fn codex_holds_a_party() {
    holds_a_party_once_connected(Agent::Codex, || facilitator("mcp__party."));
}

#[test]
#[ignore = "installs and runs OpenCode"]
fn opencode_holds_a_party() {
    holds_a_party_once_connected(Agent::OpenCode, || facilitator("party_"));
}

#[test]
#[ignore = "installs and runs OpenCode 2"]
fn opencode_2_holds_a_party() {
    holds_a_party_once_connected(Agent::OpenCode2, scripting_facilitator);
}

/// Installers copy all of a plugin's folder, and the checkout has its build in it.
fn marketplace(sandbox: &Sandbox) -> String {
    let copy = sandbox.home.join("marketplace").display().to_string();
    for folder in [".claude-plugin", "plugin"] {
        sandbox.copy(&Path::new(CHECKOUT).join(folder), &format!("{copy}/{folder}"));
    }
    copy
}

fn holds_a_party_through_the_plugin(agent: Agent, install: &str, prefix: &str) {
    offline(|| {
        let (sandbox, model) = (Sandbox::new(), facilitator(prefix));
        sandbox.write(
            sandbox.home.join(".config/gaia-party/config.yaml"),
            format!("backend: {}\n", scripted::speakers(&sandbox, "")),
        );
        let marketplace = marketplace(&sandbox);
        let steps = [
            program(agent, &sandbox, &model, &["plugin", "marketplace", "add", &marketplace]),
            program(agent, &sandbox, &model, &["plugin", install, "gaia-party@gaia-party"]),
        ];
        let asking = asking(agent, &sandbox, &model);
        for mut step in steps {
            Outcome::of(&mut step).exits(0);
        }
        assert_holds_a_party(asking, &sandbox);
        assert!(model.requests().iter().any(|request| request.text().contains("hold-party")));
    });
}

#[test]
#[ignore = "installs and runs Claude Code"]
fn claude_code_installs_the_plugin() {
    holds_a_party_through_the_plugin(Agent::Claude, "install", "mcp__plugin_gaia-party_party__");
}

#[test]
#[ignore = "installs and runs Codex"]
fn codex_installs_the_plugin() {
    holds_a_party_through_the_plugin(Agent::Codex, "add", "mcp__party.");
}

#[test]
#[ignore = "installs and runs BMAD's installer"]
fn bmad_installs_the_skill() {
    offline(|| {
        let sandbox = Sandbox::new();
        let mut install = Command::new("bmad-method");
        install
            .args([
                "install",
                "--directory",
                ".",
                "--tools",
                "claude-code,codex,opencode",
                "--yes",
                "--custom-source",
            ])
            .arg(format!("{}/plugin/skills", marketplace(&sandbox)));
        Outcome::of(
            install
                .env_clear()
                .envs(sandbox.environment())
                .env("PATH", &*LATER_PATH)
                .current_dir(&sandbox.project),
        )
        .exits(0);
        for folder in [".claude", ".agents"] {
            assert_has(
                &sandbox.read(format!("{folder}/skills/hold-party/SKILL.md")),
                "party_start",
            );
        }
    });
}

#[test]
#[ignore = "installs and runs the official Python client"]
fn the_official_client_holds_a_party_in_both_revisions() {
    let python = Outcome::of(&mut Command::new(format!("{CHECKOUT}/.ci/install-mcp-client")))
        .exits(0)
        .last_line()
        .to_owned();
    offline(|| {
        for (mode, revision) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
            let sandbox = Sandbox::new();
            let mut client = Command::new(&python);
            client.arg(format!("{CHECKOUT}/tests/it/mcp/official_client.py")).args([
                mode,
                PROGRAM,
                "mcp",
                "--backend",
                &scripted::speakers(&sandbox, HOLDING),
            ]);
            let held = Outcome::of(
                client.env_clear().envs(sandbox.environment()).current_dir(&sandbox.project),
            )
            .exits(0)
            .json();
            assert_eq!(
                (text(&held["revision"]), speakers(&held)),
                (revision, vec!["Winston", "Mary"])
            );
            assert_eq!(held["tools"], json!([&TOOLS[..], &["party_list", "roster"]].concat()));
            assert_has(text(&held["memo"]), "Write plan1 down");
        }
    });
}
