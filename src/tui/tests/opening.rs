use insta::assert_snapshot;

use super::harness::Harness;
use super::roster;
use crate::backend::Offer;
use crate::config::{ConsentRequest, Workspace, rooms};
use crate::roster::Roster;
use crate::store::library::{Library, Listing, State};
use crate::transcript::Transcript;
use crate::tui::flow::{setup, stakeholder};
use crate::tui::screens::confirmation::{self, Confirmation};
use crate::tui::screens::library::{self, Browser};
use crate::tui::screens::opening::{Opening, Outcome};
use crate::tui::screens::topic;

fn opening() -> Harness<Opening> {
    Harness::new(Opening::new(roster(), Vec::new()))
}

fn invited(harness: &Harness<Opening>) -> Vec<&str> {
    let guests = harness.screen.invited.guests.iter();
    guests.map(|guest| guest.label.as_str()).collect()
}

#[test]
fn the_opening_shows_the_modes_the_guests_and_a_persona() {
    let mut harness = opening();
    harness.screen.backend = Some("claude".into());
    harness.screen.unfinished = Some("Keep the buffet?".into());
    harness.screen.warnings = vec!["Skipping bad.md: invalid YAML frontmatter\nLine 3".into()];
    assert_snapshot!("opening", harness.picture());
    assert_eq!(harness.press("Ctrl-R"), Some(Outcome::Resume));
    harness.resize(140, 20);
    harness.press("→ Space");
    assert_snapshot!("opening_wide", harness.picture());
    harness.survives_any_size();
}

#[test]
fn each_mode_invites_its_guests() {
    for (keys, expected) in [
        ("Enter", &["Mary", "Winston", "Amelia"][..]),
        ("↓ Enter Space Enter", &["Mary", "Winston"]),
        ("↓ ↓ Enter ↓ ↓ ↓ Space ↑ Space Enter", &["田中", "Amelia"]),
        ("↓ ↓ ↓ Enter Ctrl-A Enter", &["田中", "[Stakeholder] Winston"]),
        ("↓ ↓ ↓ ↓ Enter ↓ Space Enter", &["田中"]),
    ] {
        let mut harness = opening();
        assert_eq!(harness.press(keys), Some(Outcome::Invited), "{keys}");
        assert_eq!(invited(&harness), expected, "{keys}");
    }
}

#[test]
fn modes_combine_and_nobody_is_invited_twice() {
    let mut harness = opening();
    harness.write("amel");
    harness.press("Enter");
    harness.write("invite all HOTEL-OPS");
    harness.press("Enter");
    harness.write("田中, dev");
    harness.press("Enter");
    assert_eq!(invited(&harness), ["Amelia", "田中", "[Stakeholder] Winston"]);
    assert_eq!(harness.press("Esc Esc Esc"), None);
}

#[test]
fn a_search_finds_a_guest_from_any_list() {
    for list in ["↓ Enter", "↓ ↓ ↓ Enter", "↓ ↓ ↓ ↓ Enter"] {
        let mut harness = opening();
        harness.press(list);
        harness.write("amel");
        harness.press("Enter");
        assert_eq!(invited(&harness), ["Amelia"], "{list}");
    }
}

#[test]
fn a_tag_without_a_match_leaves_the_other_invitations() {
    let mut harness = opening();
    harness.press("Space");
    harness.write("invite all spa");
    harness.press("Enter");
    harness.shows("Tag 'spa' matches no stakeholders");
    assert_eq!(invited(&harness).len(), 3);
}

#[test]
fn an_empty_selection_goes_no_further() {
    let mut harness = opening();
    harness.resize(120, 24);
    assert_eq!(harness.press("→ Enter"), None);
    harness.shows(
        "Cannot start party: no agents or stakeholders selected. Select at least one participant.",
    );
}

#[test]
fn with_no_stakeholders_the_tip_names_a_command_that_works() {
    let roster = Roster::new(String::new(), roster().agents, Vec::new());
    let mut harness = Harness::sized(Opening::new(roster, Vec::new()), 120, 24);
    harness.shows("Tip: Create stakeholder personas with /gaia-create-stakeholder to invite domain experts to discussions.");
    harness.write("/gaia-create-stakeholder");
    assert_eq!(harness.press("Enter"), Some(Outcome::NewStakeholder));
}

#[test]
fn a_room_is_previewed_by_its_guests_and_scene() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::for_test(folder.path());
    let room = "description: Mondays\nscene: The lobby is flooded.\nguests: [Mary, Amelia]\n";
    crate::store::files::create(&folder.path().join("custom/rooms/ops.yaml"), room.as_bytes())
        .unwrap();
    let rooms = vec![rooms::find(&workspace.project, "ops").unwrap()];
    let mut harness = Harness::new(Opening::new(roster(), rooms));
    assert_eq!(harness.press("↓ ↓ ↓ ↓ ↓ Enter Enter"), Some(Outcome::Room { go_on: true }));
    assert_snapshot!("rooms", harness.picture());
}

#[test]
fn the_confirmation_can_reorder_and_drop() {
    let mut harness = Harness::new(Confirmation::new(roster().guests().cloned().collect()));
    harness.press("] ↓ d");
    assert_snapshot!("confirmation", harness.picture());
    harness.survives_any_size();
    assert_eq!(harness.press("d d d"), None);
    assert_eq!(harness.press("d"), Some(confirmation::Outcome::Back));
}

#[test]
fn the_topic_takes_several_lines() {
    let mut harness = Harness::new(topic::form(&[]));
    harness.write("Keep the buffet?");
    harness.press("Ctrl-J");
    harness.write("Mind the cost.");
    assert_snapshot!("topic", harness.picture());
    let answers = ["Keep the buffet?\nMind the cost.".to_owned(), String::new()];
    assert_eq!(harness.press("Enter"), Some(Some(answers)));
}

#[test]
fn documents_are_named_as_people_type_or_drop_them() {
    let folder = tempfile::tempdir().unwrap();
    let project = Workspace::for_test(folder.path()).project;
    for name in ["a.md", "my notes.md", "Q1, Q2.md", "Ann's.md"] {
        std::fs::write(project.root.join(name), "words").unwrap();
    }
    for (typed, expected) in [
        ("", &[][..]),
        ("old notes/*.md", &["old notes/*.md"]),
        ("docs/meeting notes*.md", &["docs/meeting notes*.md"]),
        ("my notes.md", &["my notes.md"]),
        ("Q1, Q2.md", &["Q1, Q2.md"]),
        ("Ann's.md", &["Ann's.md"]),
        ("a.md, Ann's.md", &["a.md", "Ann's.md"]),
        ("a.md, my notes.md,", &["a.md", "my notes.md"]),
        ("a.md docs/*.md", &["a.md", "docs/*.md"]),
        ("'my notes.md' \"Q1, Q2.md\"", &["my notes.md", "Q1, Q2.md"]),
        ("'my notes.md', a.md", &["my notes.md", "a.md"]),
        (r"my\ notes.md", &["my notes.md"]),
        ("*.{md,txt}", &["*.{md,txt}"]),
        ("no such file.md", &["no such file.md"]),
    ] {
        assert_eq!(crate::store::documents::typed_paths(&project, typed), expected, "{typed}");
    }
}

#[test]
fn the_stakeholder_form_names_what_is_missing() {
    let mut harness = Harness::new(stakeholder::form());
    harness.write("Ольга");
    assert_eq!(harness.press("Ctrl-S"), None);
    assert_snapshot!("stakeholder", harness.picture());
    harness.survives_any_size();
}

#[test]
fn first_use_says_what_costs_money() {
    let offer = |spec: &str, description: &str, costs_money| Offer {
        spec: spec.into(),
        description: description.into(),
        costs_money,
    };
    let offers = [offer("local", "A small model", false), offer("claude", "Claude Code", true)];
    let mut harness = Harness::new(setup::backend_menu(&offers));
    assert_snapshot!("first_use", harness.picture());
    assert_eq!(harness.press("Enter"), Some(Some(Some("local".into()))));
}

#[test]
fn only_a_y_gives_consent() {
    let mut harness = Harness::new(setup::consent_page(vec![ConsentRequest {
        scripts: Vec::new(),
        place: "custom/party.yaml".into(),
        setting: "backend".into(),
        value: "cmd:./speak.sh".into(),
        effect: "runs a command",
    }]));
    assert_snapshot!("consent", harness.picture());
    assert_eq!(harness.press("Enter"), None);
    assert_eq!(harness.press("Esc"), Some(false));
    assert_eq!(harness.press("y"), Some(true));
}

#[test]
fn the_library_is_searched_by_what_was_said() {
    let listing = |topic: &str, summary: &str, state| Listing {
        id: None,
        state,
        file: None,
        transcript: Transcript {
            topic: topic.into(),
            date: "2026-03-14".into(),
            participants: vec!["Mary".into(), "田中".into()],
            summary: summary.into(),
            ..Transcript::default()
        },
    };
    let parties = vec![
        listing("Keep the buffet?", "- Try **smaller trays**", State::Finished),
        listing("Digital check-in", "A kiosk", State::Unfinished),
    ];
    let mut harness = Harness::new(Browser::new(Library { parties, warnings: Vec::new() }));
    assert_snapshot!("library", harness.picture());
    assert_eq!(harness.press("Enter"), Some(library::Outcome::Replay));
    harness.write("KIOSK");
    harness.hides("buffet");
    assert_eq!(harness.press("Enter"), Some(library::Outcome::GoOn));
    harness.write("s");
    harness.shows("No party mentions that.");
    harness.press("Esc");
    harness.shows("buffet");
    harness.survives_any_size();
}
