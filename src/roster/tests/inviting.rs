//! Labels, names and the five modes.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{agent, labels, stakeholder};
use crate::roster::{Invitation, Roster, find};
use crate::text::fold;

const M6: &str =
    "Cannot start party: no agents or stakeholders selected. Select at least one participant.";

fn roster() -> Roster {
    Roster::new(
        String::new(),
        vec![
            agent("architect", "Winston", "lifecycle"),
            agent("qa", "Quinn", "testing"),
            agent("solver", "Quinn", "creative"),
            agent("rust-dev", "Dr. Okafor", "dev"),
        ],
        vec![
            stakeholder("winston", "winston", &["Hotel-Ops"]),
            stakeholder("elodie", "Élodie Marchand", &["hotel-ops", "rooms"]),
            stakeholder("olga", "Ольга", &["finance"]),
            stakeholder("pat", "Pat Lee, Jr.", &[]),
        ],
    )
}

fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(|word| word.to_string()).collect()
}

fn named(names: &[&str]) -> Invitation {
    Invitation { names: words(names), ..Invitation::default() }
}

#[track_caller]
fn assert_invites(invitation: Invitation, expected: &[&str]) {
    let invited = roster().invite(&invitation).unwrap();
    assert_eq!(labels(&invited.guests), expected);
    assert_eq!(invited.warnings, [""; 0]);
}

#[test]
fn the_invite_list_marks_stakeholders_and_tells_namesakes_apart() {
    let lines: Vec<_> = roster().guests().map(|guest| guest.listing()).collect();
    assert_eq!(lines[0], "Winston — Title (lifecycle)");
    assert_eq!(lines[1], "Quinn (qa) — Title (testing)");
    assert_eq!(lines[4], "[Stakeholder] winston — Role");
    assert_eq!(lines[6], "[S] Ольга — Role");
}

#[test]
fn nobody_takes_the_moderators_or_the_facilitators_name() {
    let roster = Roster::new(
        String::new(),
        vec![agent("host", "gaia", "")],
        vec![
            stakeholder("a", "Facilitator", &[]),
            stakeholder("b", "Sam", &[]),
            stakeholder("c", "SAM", &[]),
        ],
    );
    assert_eq!(
        labels(roster.guests()),
        ["gaia (host)", "[Stakeholder] Facilitator", "Sam (b)", "SAM (c)"]
    );
}

#[test]
fn a_guest_answers_to_label_name_id_or_one_word_in_any_case_and_script() {
    let roster = roster();
    for (typed, label) in [
        ("WINSTON", "Winston"),
        ("architect", "Winston"),
        ("@winston", "Winston"),
        ("[stakeholder] Winston", "[Stakeholder] winston"),
        ("[S] Winston", "[Stakeholder] winston"),
        ("quinn (QA)", "Quinn (qa)"),
        ("solver", "Quinn (solver)"),
        ("ОЛЬГА", "Ольга"),
        ("E\u{301}lodie  marchand", "Élodie Marchand"),
        ("elodie marchand", "Élodie Marchand"),
        ("marchand", "Élodie Marchand"),
        ("dr okafor", "Dr. Okafor"),
        ("Ольга (olga)", "Ольга"),
    ] {
        assert_eq!(find(roster.guests(), typed).unwrap().label, label, "{typed}");
    }
}

#[test]
fn a_bare_name_means_the_stakeholder_only_where_the_agent_is_absent() {
    assert_eq!(find(&roster().stakeholders, "Winston").unwrap().id, "winston");
}

#[test]
fn a_shared_name_asks_which_and_an_unknown_one_suggests() {
    let roster = roster();
    let fault = |typed| find(roster.guests(), typed).unwrap_err().to_string();
    assert!(fault("quinn").contains("Which do you mean: Quinn (qa) or Quinn (solver)?"));
    assert_eq!(fault("Okafro"), "Nobody is called 'Okafro'\nDid you mean Dr. Okafor?");
    assert!(fault("Zebedee").contains("Choose from: Winston, Quinn (qa)"));
    assert!(fault("@").starts_with("Nobody is called"));
}

#[test]
fn each_mode_invites_its_own() {
    let none = Invitation::default;
    assert_invites(
        Invitation { all: true, ..none() },
        &["Winston", "Quinn (qa)", "Quinn (solver)", "Dr. Okafor"],
    );
    assert_invites(
        Invitation { modules: words(&["DEV, testing"]), ..none() },
        &["Dr. Okafor", "Quinn (qa)"],
    );
    assert_invites(
        named(&["Ольга，qa,", "Pat Lee, Jr., winston"]),
        &["Ольга", "Quinn (qa)", "Pat Lee, Jr.", "Winston"],
    );
    assert_invites(
        Invitation { stakeholders: true, ..none() },
        &["[Stakeholder] winston", "Élodie Marchand", "Ольга", "Pat Lee, Jr."],
    );
    let hotel = ["[Stakeholder] winston", "Élodie Marchand"];
    assert_invites(Invitation { tags: words(&["HOTEL-OPS"]), ..none() }, &hotel);
    assert_invites(named(&["all hotel-ops"]), &hotel);
    assert_invites(named(&["Invite all Hotel-Ops"]), &hotel);
}

#[test]
fn modes_combine_and_nobody_comes_twice() {
    let invitation = Invitation {
        modules: words(&["dev"]),
        tags: words(&["rooms", "hotel-ops"]),
        ..named(&["rust-dev", "elodie"])
    };
    assert_invites(invitation, &["Dr. Okafor", "Élodie Marchand", "[Stakeholder] winston"]);
}

#[test]
fn a_tag_or_module_without_a_match_warns_and_the_rest_stand() {
    let invitation = Invitation {
        tags: words(&["finanse", "finanse"]),
        modules: words(&["sales"]),
        ..named(&["qa"])
    };
    let invited = roster().invite(&invitation).unwrap();
    assert_eq!(labels(&invited.guests), ["Quinn (qa)"]);
    assert_eq!(
        invited.warnings,
        [
            "Module 'sales' matches no agents\nThe modules are: lifecycle, testing, creative, dev",
            "Tag 'finanse' matches no stakeholders\nDid you mean finance?"
        ]
    );
}

#[test]
fn an_empty_selection_halts_and_says_why_it_is_empty() {
    assert_eq!(roster().invite(&Invitation::default()).unwrap_err().message(), M6);
    let fault = roster().invite(&named(&["all spa"])).unwrap_err();
    assert_eq!(fault.message(), M6);
    assert!(fault.hint.unwrap().starts_with("Tag 'spa' matches no stakeholders\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(200) })]

    #[test]
    fn every_label_is_unique_and_finds_its_guest(
        guests in prop::collection::vec(("[ab]", r"(\[Stakeholder\] )?(a|A|b|Gaia)( \([ab]\))?", any::<bool>()), 1..10)
    ) {
        let agents = guests.iter().filter(|g| g.2).map(|g| agent(&g.0, &g.1, "")).collect();
        let others = guests.iter().filter(|g| !g.2).map(|g| stakeholder(&g.0, &g.1, &[])).collect();
        let roster = Roster::new(String::new(), agents, others);
        let distinct: HashSet<_> = roster.guests().map(|guest| fold(&guest.label)).collect();
        prop_assert_eq!(distinct.len(), guests.len());
        for guest in roster.guests() {
            prop_assert_eq!(find(roster.guests(), &guest.label).unwrap(), guest);
        }
    }
}
