//! Agendas from the command line: choosing one, writing one, and exporting what came of it.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks, wait_until};
use crate::scripted::{prompt, speakers, transcript};

const FILE: &str = "custom/agendas/roses.yaml";
const ROSES: &str = "version: 1\nphases:\n  - {title: Roses, ask: What works today?, speakers: everyone, blind: true}\n  - {title: Thorns, ask: What hurts?, speakers: everyone}\n";

fn party<'a>(backend: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [&["run", "Keep the buffet?", "--invite", "Winston,Mary", "--backend", backend], flags].concat()
}

#[test]
fn the_projects_agenda_wins_over_the_users_and_both_are_listed_with_the_built_in_ones() {
    let sandbox = Sandbox::new();
    for name in ["roses.yaml", "Mine.YML"] {
        sandbox.write(
            sandbox.home.join(".config/gaia-party/agendas").join(name),
            format!("description: The user's\n{ROSES}"),
        );
    }
    sandbox.write(FILE, format!("\u{feff}description: Ours\n{ROSES}"));
    sandbox.write("custom/agendas/broken.yaml", "phases: 3");
    let outcome = sandbox.run(&["agenda", "--json"]).exits(0);
    assert_has(&outcome.stderr, "Skipping the agenda broken: custom/agendas/broken.yaml, line 1");
    let listed = outcome.json()["agendas"].as_array().unwrap().clone();
    assert!(listed.contains(&json!({"name": "roses", "source": FILE, "description": "Ours"})));
    assert_eq!(
        (listed.len(), &listed[0]["source"], &listed[5]["name"]),
        (9, &json!("built-in"), &json!("mine"))
    );
    assert_has(&sandbox.run(&["agenda"]).stdout, "about 9 calls with 3 guests");
    assert_has(
        &sandbox.run(&["agenda", "show", "brainstrom"]).exits(1).stderr,
        "Did you mean brainstorm?",
    );
    sandbox.write(
        "custom/agendas/copy.yaml",
        sandbox.run(&["agenda", "show", "decide"]).exits(0).stdout,
    );
    let phases = |name: &str| {
        sandbox.run(&["agenda", "show", name, "--json"]).exits(0).json()["phases"].clone()
    };
    assert_eq!(phases("copy"), phases("decide"));
}

#[test]
fn a_faulty_agenda_or_a_lone_option_is_refused_before_any_call() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    for (from, to, words) in [
        ("blind", "blnd", "roses.yaml, line 3: there is no field `blnd`\nDid you mean blind?"),
        ("everyone}", "Bob}", "line 4: no guest has the name, role or tag 'Bob'"),
    ] {
        sandbox.write(FILE, ROSES.replace(from, to));
        assert_has(&sandbox.run(&party(&backend, &["--agenda", "roses"])).exits(1).stderr, words);
    }
    assert_has(
        &sandbox.run(&party(&backend, &["--option", "A"])).exits(2).stderr,
        "two different options",
    );
    assert_has(
        &sandbox
            .run(&party(&backend, &["--agenda", "six-hats", "--criterion", "A"]))
            .exits(2)
            .stderr,
        "--agenda decide",
    );
    assert!(!sandbox.home.join("prompts").exists());
}

#[test]
fn a_rooms_workshop_that_is_killed_resumes_in_its_phase_with_the_agenda_that_it_began_with() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, ROSES);
    sandbox
        .run(&["room", "save", "four", "--invite", "Winston,Mary,Bob,Noor", "--agenda", "roses"])
        .exits(0);
    let backend = speakers(
        &sandbox,
        r#"[ $who$round != Noor2 ] || [ -e "$HOME/hung" ] || { touch "$HOME/hung"; sleep 600; }"#,
    );
    let mut child = sandbox
        .command(&["run", "Lunch", "--room", "four", "--backend", &backend])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("Noor hangs", || sandbox.home.join("hung").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.write(FILE, "phases: broken");
    assert_has(&sandbox.run(&["resume"]).exits(0).stdout, "== Round 3: Thorns ==\nWhat hurts?");
    assert_has(&prompt(&sandbox, "turn-2-Noor"), "> What works today?");
    assert_lacks(&prompt(&sandbox, "turn-2-Noor"), "proposes");
    assert_eq!(transcript(&sandbox).matches("\n**Noor:**").count(), 2);
}

#[test]
fn a_decision_is_read_back_from_the_transcript_alone() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, r#"[ $task != score ] || { echo "SCORE: 2 | 4, 5"; exit; }"#);
    let flags = [
        "--option",
        "Keep",
        "--option",
        "Drop",
        "--criterion",
        "Cost",
        "--criterion",
        "Taste",
        "--rounds",
        "1",
    ];
    assert_has(&sandbox.run(&party(&backend, &flags)).exits(0).stderr, "`rounds` (1) is not used");
    let elsewhere = Sandbox::new();
    elsewhere.write("sent.md", transcript(&sandbox).replace('\n', "\r\n"));
    let options = json!([{"name": "Keep", "scores": [null, null], "mean": null}, {"name": "Drop", "scores": [4.0, 5.0], "mean": 4.5}]);
    assert_eq!(
        elsewhere.run(&["export", "sent.md", "--format", "json"]).json()["decision"],
        json!({"criteria": ["Cost", "Taste"], "options": options, "choice": "Drop"})
    );
    assert_has(
        &elsewhere.run(&["export", "sent.md", "--format", "html"]).stdout,
        "<td>Drop</td><td>4.0</td>",
    );
}

#[test]
fn ideas_are_exported_as_json_and_as_csv_in_which_no_cell_is_a_formula() {
    let sandbox = Sandbox::new();
    let backend = speakers(
        &sandbox,
        r#"[ $task$who$round != turnMary1 ] || { printf '1. =SUM(A1), "twice"\n2. -5 (Winston);@cmd\n'; exit; }"#,
    );
    sandbox.run(&party(&backend, &["--agenda", "brainstorm"])).exits(0);
    let ideas = sandbox.run(&["export", "--format", "json"]).json()["ideas"].clone();
    assert!(ideas.as_array().unwrap().contains(&json!({"text": "-5 (Winston);@cmd", "speaker": "Mary", "cluster": "Prices, money and rewards"})), "{ideas}");
    sandbox.run(&["export", "-o", "ideas.csv"]).exits(0);
    let csv = sandbox.read("ideas.csv");
    assert!(csv.starts_with("\u{feff}kind,text,person,cluster,done\r\n"));
    for row in [
        "\nidea,\"'=SUM(A1), \"\"twice\"\"\",Mary,",
        "\nidea,'-5 (Winston);'@cmd,Mary,",
        "\naction,Write plan1 down,Winston,,no\r\n",
    ] {
        assert_has(&csv, row);
    }
}

#[test]
fn a_technique_and_a_vote_on_options_are_typed_at_a_check_in() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    let typed = "/technique 5 whys\n/vote Keep it; Drop it;\n/wrap\n";
    let outcome = sandbox
        .run_typing(&["Lunch", "--plain", "--invite", "Winston,Mary", "--backend", &backend], typed)
        .exits(0);
    assert_has(&outcome.stdout, "== Round 4: Five whys ==");
    assert_has(&transcript(&sandbox), "% Drop it (Facilitator)");
}
