//! A caller is a model, and gets no more than a project's file would.

use std::os::unix::fs::symlink;

use super::*;
use crate::sandbox::PROGRAM;

fn with_context(pattern: &str) -> Value {
    json!({"topic": "Buffet?", "invite": ["Mary"], "context": [pattern], "rounds": 1})
}

fn git_init(sandbox: &Sandbox, folder: &str) {
    let mut git = Command::new("git");
    Outcome::of(
        git.args(["init", folder])
            .current_dir(&sandbox.project)
            .env_clear()
            .envs(sandbox.environment()),
    )
    .exits(0);
}

#[test]
fn it_attaches_only_what_a_clone_would_have() {
    let sandbox = Sandbox::new();
    git_init(&sandbox, ".");
    git_init(&sandbox, "inner");
    git_init(&sandbox, "build/vendored");
    sandbox.write(".gitignore", "private.md\nbuild/\n");
    sandbox.write("inner/.gitignore", "own.md\n");
    for file in [
        "private.md",
        "build/a.md",
        "build/vendored/a.md",
        "inner/own.md",
        ".env",
        "../home/notes/diary.md",
    ] {
        sandbox.write(file, "PRIVATE=1");
    }
    sandbox.write("docs/brief.md", "A brief.");
    for (target, link) in [
        ("../private.md", "docs/a.md"),
        ("../.env", "docs/b.md"),
        ("../.git/config", "docs/c.md"),
        ("../home/notes", "away"),
    ] {
        symlink(target, sandbox.project.join(link)).unwrap();
    }
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, ""));
    let outside = sandbox.home.join("notes/diary.md");
    for (patterns, reason) in [
        (
            &[
                "private.md",
                "./docs/../private.md",
                "build/a.md",
                "build/vendored/*",
                "inner/own.md",
                "docs/a.md",
            ][..],
            "ignored by git",
        ),
        (&["build", "priv*", "inner/*", "**/own.md"], "git ignores it"),
        (&[".env", "docs/b.md", ".e*"], "holds secrets"),
        (&[".git/config", ".git/*", "docs/c.md"], "own file"),
        (
            &[
                outside.to_str().unwrap(),
                "../home/notes/*",
                "../nothing.md",
                "..",
                "/",
                "away/diary.md",
                "away/nothing.md",
                "away/*",
            ],
            "outside the project",
        ),
    ] {
        for pattern in patterns {
            let refusal = client.refusal("party_start", with_context(pattern));
            assert_has(&refusal, reason);
            assert_eq!(refusal.contains("diary"), pattern.contains("diary"), "{refusal}");
        }
    }
    assert_eq!(
        client.call("party_start", with_context("**/*.md"))["documents"],
        json!(["docs/brief.md"])
    );
}

#[test]
fn in_the_home_folder_it_attaches_no_hidden_file() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join(".ssh/config"), "Host work");
    let mut command = sandbox.command(&["mcp", "--backend", &scripted::speakers(&sandbox, "")]);
    command.current_dir(&sandbox.home);
    let mut client = Client::of(command);
    assert_has(&client.refusal("party_start", with_context(".ssh/config")), "own file");
    assert_lacks(&client.refusal("party_start", with_context(".s*/*")), "config");
}

#[test]
fn it_chooses_no_back_end_and_gives_no_consent() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "custom/party.yaml",
        format!("backend: {}\n", sandbox.script("own.sh", "touch ~/ran")),
    );
    let mut client = Client::of(sandbox.command(&["mcp"]));
    let mut start = json!({"topic": "Buffet?", "invite": ["Mary"]});
    assert_has(&client.refusal("party_start", start.clone()), "need your consent");
    start["backend"] = "claude".into();
    assert_has(&client.refusal("party_start", start), "unknown field `backend`");
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn it_has_no_command_that_touches_a_file() {
    let sandbox = Sandbox::new();
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, ""));
    let id = client.start();
    for words in [
        "/save ../out.md",
        " /ATTACH .env",
        "/invite Amelia",
        "/human Rosa",
        "/gaia-create-prd",
        "/quit",
    ] {
        assert_has(
            &client.refusal("party_steer", json!({"id": id, "text": words})),
            "only commands are /continue and /topic",
        );
    }
}

#[test]
fn it_saves_nothing_through_a_link_out_of_the_project() {
    let sandbox = Sandbox::new();
    symlink(&sandbox.home, sandbox.project.join(".gaia")).unwrap();
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, ""));
    assert_has(
        &client.refusal("party_start", json!({"topic": "Buffet?", "invite": ["Mary"]})),
        "out of the project",
    );
}

#[test]
fn it_cannot_question_a_party_to_which_the_user_gave_a_private_file() {
    let sandbox = Sandbox::new();
    let (backend, diary) = (
        scripted::speakers(&sandbox, ""),
        sandbox.write(sandbox.home.join("diary.md"), "Private."),
    );
    sandbox
        .run(&[
            "run",
            "Buffet?",
            "--invite",
            "Mary",
            "--context",
            diary.to_str().unwrap(),
            "--backend",
            &backend,
        ])
        .exits(0);
    let id = sandbox.run(&["list", "--json"]).json()[0]["id"].take();
    assert_has(
        &Client::on(&sandbox, &backend).refusal("party_wait", json!({"id": id})),
        "a file that a model may not attach",
    );
    std::fs::remove_dir_all(sandbox.project.join(".gaia")).unwrap();
    assert_eq!(Client::on(&sandbox, &backend).call("party_list", json!({}))["total"], 0);
}

#[test]
fn it_learns_nothing_of_a_party_that_is_saved_outside_the_project() {
    let sandbox = Sandbox::new();
    let backend = scripted::speakers(&sandbox, "");
    sandbox.write("custom/rooms/ops.yaml", "guests: [Mary]\nmemory: true\n");
    sandbox
        .run(&[
            "run",
            "Redundancies?",
            "--room",
            "ops",
            "--output",
            "../private.md",
            "--backend",
            &backend,
        ])
        .exits(0);
    sandbox.run(&["run", "And then?", "--follow", "../private.md", "--backend", &backend]).exits(0);
    let mut client = Client::on(&sandbox, &backend);
    for party in sandbox.run(&["list", "--json"]).json().as_array().unwrap() {
        assert_has(
            &client.refusal("party_wait", json!({"id": party["id"]})),
            "outside the project",
        );
    }
    assert_lacks(&client.call("party_list", json!({})).to_string(), "Redundancies");
    let id =
        client.call("party_start", json!({"topic": "Buffet?", "room": "ops", "rounds": 1}))["id"]
            .take();
    assert_eq!(speakers(&client.follow(&id, 0)), ["Mary"]);
    assert_lacks(&scripted::prompt(&sandbox, "turn-1-Mary"), "Redundancies");
}

#[test]
fn a_guest_cannot_start_a_party_even_with_an_empty_environment() {
    let sandbox = Sandbox::new();
    let nested = format!(
        r#"[ $task = turn ] && for clear in "" "env -i HOME=$HOME"; do $clear {PROGRAM} run Again --invite Mary --backend cmd:/bin/cat 2>> ~/nested; done"#
    );
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, &nested));
    let id = client.start();
    client.follow(&id, 0);
    assert_eq!(
        sandbox.read(sandbox.home.join("nested")).matches("cannot start another party").count(),
        4
    );
    assert_eq!(scripted::journals(&sandbox).len(), 1);
}
