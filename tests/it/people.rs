//! Real people in the room.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};
use crate::scripted::{prompt, speakers, transcript};

fn party<'a>(backend: &'a str, flags: &[&'a str]) -> Vec<&'a str> {
    [
        &[
            "--plain",
            "Buffet?",
            "--invite",
            "Winston,Mary",
            "--human",
            "Rosa",
            "--backend",
            backend,
        ],
        flags,
    ]
    .concat()
}

#[track_caller]
fn assert_no_call_for(sandbox: &Sandbox, name: &str) {
    let calls = std::fs::read_dir(sandbox.home.join("prompts"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(calls.filter(|call| call.ends_with(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_person_speaks_passes_votes_and_owns_an_item_and_no_model_speaks_for_them() {
    let sandbox = Sandbox::new();
    let backend = speakers(
        &sandbox,
        "[ $task = closing ] && { echo 'Do it.'; echo 'ACTION: 3 | Rosa | Count the trays'; exit; }",
    );
    let typed = "\n/say The budget is fixed.\nwait, @Mary: I will count the trays.\npass\n/vote Keep; Drop\n3 1\n2 1\n@Rosa Sure?\nYes.\n/wrap\n";
    let outcome = sandbox.run_typing(&party(&backend, &["--rounds", "2"]), typed).exits(0);
    assert_has(&outcome.stdout, "Type what Rosa says.");
    assert_has(&outcome.stderr, "A ranking has numbers from 1 to 2");
    let saved = transcript(&sandbox);
    for part in [
        "> Real people, whose words the facilitator typed: Rosa. Any other guests are AI personas.",
        "**Facilitator:** The budget is fixed.\n\n**Rosa:** wait, @Mary: I will count the trays.",
        "> Rosa passed",
        "**Facilitator:** @Rosa Sure?\n\n**Rosa:** Yes.",
        "- [ ] Rosa: Count the trays",
    ] {
        assert_has(&saved, part);
    }
    assert_has(&outcome.stdout, "The vote, from 3 ballots");
    assert_has(&prompt(&sandbox, "turn-2-Mary"), "I will count the trays.");
    assert_eq!(sandbox.run(&["export", "--format", "json"]).json()["people"], json!(["Rosa"]));
    assert_no_call_for(&sandbox, "Rosa");
}

#[test]
fn a_persons_scores_count_and_those_that_they_pass_on_do_not() {
    let sandbox = Sandbox::new();
    let backend = speakers(
        &sandbox,
        "[ $task = score ] && { printf 'SCORE: 1 | 2, 2\\nSCORE: 2 | 3, 3\\n'; exit; }",
    );
    let flags =
        ["--option", "Keep", "--option", "Drop", "--criterion", "Cost", "--criterion", "Time"];
    let outcome = sandbox
        .run_typing(
            &party(&backend, &flags),
            "- Trays are small\nKeep it.\n9\n4.5\n5\n/pass\nA fire.\n",
        )
        .exits(0);
    assert_eq!(outcome.stderr.matches("A score is one whole number from 1 to 5").count(), 2);
    assert_has(&transcript(&sandbox), "| Keep | 3.0 | 2.0 | 2.5 |\n| Drop | 3.0 | 3.0 | 3.0 |");
    assert_has(&transcript(&sandbox), "- Trays are small (Rosa)\n");
    assert_no_call_for(&sandbox, "Rosa");
}

#[test]
fn nothing_unattended_takes_a_persons_seat() {
    let sandbox = Sandbox::new();
    sandbox.write("custom/stakeholders/rosa.md", "---\nname: rosa\nrole: Porter\n---\n");
    let backend = speakers(&sandbox, "");
    let refused = sandbox
        .run(&["run", "Buffet?", "--all", "--human", "Rosa", "--backend", &backend])
        .exits(2);
    assert_has(
        &refused.stderr,
        "Rosa is a real person, and an unattended party has nobody to type their words",
    );
    assert_has(
        &sandbox.run(&party(&backend, &["--human", "Gaia"])).exits(2).stderr,
        "another voice",
    );

    let left = sandbox
        .run_typing(&party(&backend, &["--stakeholders", "--rounds", "1"]), "/invite rosa\n/quit\n")
        .exits(0);
    assert_has(&left.stdout, "Guests: Winston, Mary, Rosa\n");
    assert_has(&left.stderr, "could not tell the person from the persona");
    assert_has(&sandbox.run(&["resume"]).exits(2).stderr, "--plain");
    sandbox.run_typing(&["resume", "--plain"], "At last.\n").exits(0);
    assert_has(&transcript(&sandbox), "**Rosa:** At last.");

    let saved = sandbox.files().remove(0);
    let followed = sandbox.run(&["run", "--follow", &saved, "--backend", &backend]).exits(0);
    assert_has(&followed.stdout, "Guests: Winston, Mary\n");
    assert_lacks(&followed.stdout, "rosa");
    assert_no_call_for(&sandbox, "osa");
}
