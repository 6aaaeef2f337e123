//! `gaia-party --plain`, answered from a pipe.

use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks};
use crate::scripted::{prompt, speakers, transcript};

fn typing(sandbox: &Sandbox, lines: &[&str]) -> Outcome {
    let backend = speakers(sandbox, "");
    sandbox.run_typing(
        &["Keep the buffet?", "--plain", "--invite", "Winston,Mary", "--backend", &backend],
        &(lines.join("\n") + "\n"),
    )
}

#[test]
fn the_invitation_offers_five_modes_which_combine_and_is_confirmed() {
    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    let answers = "a\nclear\nb\ntesting\ninvite all spa\nc\n1, Bob\n/gaia-create-stakeholder\nRosa\nPorter\nLifts\nCalm\n\nnights\ne\n1\n\nKeep the buffet?\n";
    let outcome =
        sandbox.run_typing(&["--plain", "--rounds", "1", "--backend", &backend], answers).exits(0);
    assert_has(
        &outcome.stdout,
        "Tip: Create stakeholder personas with /gaia-create-stakeholder to invite domain experts to discussions.",
    );
    assert_has(&outcome.stdout, "\n  [S] Rosa — Porter");
    assert_has(&outcome.stderr, "Tag 'spa' matches no stakeholders");
    assert_has(&transcript(&sandbox), "**Participants:** Murat, ");
    assert_has(&transcript(&sandbox), ", Mary, Bob, Rosa\n");
    assert_lacks(&outcome.stdout, "\x1b");
    assert_has(
        &sandbox.run_typing(&["--plain", "--backend", &backend], "\n").exits(1).stderr,
        "Cannot start party",
    );
}

#[test]
fn a_check_in_has_all_its_choices() {
    let sandbox = Sandbox::new();
    let outcome = typing(
        &sandbox,
        &[
            "1",
            "2",
            "Parking",
            "3",
            "mary Why?",
            "Think of cost",
            "5",
            "/tokens",
            "/ledger",
            "4",
            "1",
            "4",
        ],
    )
    .exits(0);
    let text = transcript(&sandbox);
    assert_has(&text, "## Round 7\n\n> Topic changed to: Parking");
    assert_has(
        &text,
        "**Facilitator:** @Mary Why?\n\n**Mary:** Mary proposes plan9.\n\n**Facilitator:** Think of cost\n\n## Round 10",
    );
    assert_has(&text, "### Vote");
    assert_has(&prompt(&sandbox, "turn-10-Winston"), "> Think of cost");
    assert_has(&outcome.stdout, "  Gaia: about ");
    assert_has(&outcome.stdout, "  Idea: 2st 2nd 2rd (Mary, round 1)");
    assert_eq!(outcome.last_line(), "Thank you, Winston and Mary. The party is closed.");
}

#[test]
fn after_the_closing_come_edits_a_follow_up_and_a_draft() {
    let sandbox = Sandbox::new();
    let lines = [
        "/wrap",
        "/source 1",
        "/assign 1 mary",
        "/add Winston: Call the chef",
        "2",
        "Mary Why?",
        "And then?",
        "3",
        "2 Boxes",
        "Yes",
        "/gaia-create-prd",
        "n",
        "4",
        "y",
    ];
    let outcome = typing(&sandbox, &lines).exits(0);
    assert_has(&outcome.stdout, "Winston, in round 1: Winston proposes plan1.");
    let text = transcript(&sandbox);
    assert_has(&text, "- [ ] Mary: Write plan1 down\n- [ ] Winston: Call the chef\n\n## Follow-up");
    assert_has(&text, "**Facilitator:** @Mary And then?");
    assert_eq!(
        sandbox.read(".gaia/artifacts/creative-artifacts/quick-spec-boxes.md"),
        "# Quick spec — Boxes\n\nThe drafted text.\n"
    );
    assert_eq!(sandbox.files().len(), 2);
}

#[test]
fn nothing_is_saved_against_the_facilitators_wish() {
    let sandbox = Sandbox::new();
    typing(&sandbox, &["/wrap", "/quit", "n"]).exits(0);
    assert!(sandbox.files().is_empty());
}

#[test]
fn quitting_early_leaves_the_party_to_be_resumed() {
    let sandbox = Sandbox::new();
    assert_has(&typing(&sandbox, &["/nonsense", "/quit"]).exits(0).stdout, "gaia-party resume");
    let outcome =
        sandbox.run_typing(&["resume", "--plain"], "/invite Bob\n/dismiss Mary\n\n").exits(0);
    assert_has(&outcome.stdout, "Winston proposes plan1.");
    assert_has(
        &transcript(&sandbox),
        "**Winston:** Winston proposes plan4.\n\n**Bob:** Bob proposes plan4.",
    );
}

#[test]
fn a_failed_save_asks_for_another_path_and_replaces_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write(".gaia", "A file where the folder should be.");
    sandbox.write("taken.md", "Mine.");
    let outcome = typing(&sandbox, &["/wrap", "1", "taken.md", "elsewhere/", "4"]).exits(0);
    assert_eq!(outcome.stderr.matches("The party is kept.").count(), 2);
    assert_has(&transcript(&sandbox), "Plans were made.");
    assert_eq!(sandbox.read("taken.md"), "Mine.");
}
