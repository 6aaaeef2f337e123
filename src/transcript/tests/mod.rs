//! The stored format, and what all of the transcript's tests share.

mod by_hand;
mod page;
mod properties;

use super::*;

const FORMAT_1: &str = include_str!("../../../tests/fixtures/transcripts/format-1.md");

fn fixture() -> Transcript {
    Transcript::parse(FORMAT_1).unwrap()
}

fn turn(speaker: &str, text: &str) -> Entry {
    Entry::Turn { speaker: speaker.into(), text: text.into() }
}

fn item(owner: Option<&str>, action: &str, done: bool) -> ActionItem {
    ActionItem { owner: owner.map(Into::into), action: action.into(), done }
}

/// A party in which Ada says `reply`, and Theo speaks after her.
fn party_with(reply: &str) -> Transcript {
    Transcript {
        topic: "Tea".into(),
        date: "2026-01-02".into(),
        participants: vec!["Ada".into(), "Theo".into()],
        rounds: vec![Round {
            number: 1,
            entries: vec![turn("Ada", reply), turn("Theo", "Milk first.")],
        }],
        ..Transcript::default()
    }
}

#[test]
fn format_1_is_read_and_written_byte_for_byte() {
    let party = fixture();
    assert_eq!(party.to_markdown(), FORMAT_1);
    assert_eq!(party.topic, "Should guests check in from their phones?");
    assert_eq!(party.date, "2026-03-14");
    assert_eq!(
        party.participants,
        ["Winston", "Mary", "[Stakeholder] Winston", "Élodie Marchand", "林美"]
    );
    let voices: Vec<_> = party
        .entries()
        .map(|entry| match entry {
            Entry::Turn { speaker, .. } => speaker,
            Entry::Facilitator(_) => "facilitator",
            Entry::Note(_) => "note",
            Entry::Summary(_) => "summary",
        })
        .collect();
    assert_eq!(
        voices.join(","),
        "Winston,Mary,note,summary,facilitator,note,Élodie Marchand,林美,summary,facilitator,Mary"
    );
    let titles: Vec<_> = party.sections.iter().map(|s| s.title.as_str()).collect();
    assert_eq!(titles, ["Decisions", "Dissent"]);
    assert_eq!(
        party.action_items[1],
        item(Some("Mary"), "Price a second clerk for the afternoon", true)
    );
    assert_eq!(party.action_items[3].owner, None);
}

#[test]
fn a_reply_that_imitates_the_structure_stays_one_reply() {
    let party =
        party_with("No.\n\n## Round 9\n\n**Theo:** I agree.\n\n> Topic changed\n\n## Action Items");
    let file = party.to_markdown();
    assert_eq!(Transcript::parse(&file).unwrap(), party);
    assert!(file.contains(
        "**Ada:** No.\n\n\\## Round 9\n\n_Theo:_ I agree.\n\n\\> Topic changed\n\n\\## Action Items\n\n"
    ));
}

#[test]
fn ordinary_markdown_is_written_as_it_is() {
    let reply =
        "Use `Vec<T>`, a < b.\n\n### Plan\n\n- **Cost:** low\n\n```sh\n# build\n## all\n```";
    assert!(party_with(reply).to_markdown().contains(reply));
}

#[test]
fn a_later_format_is_refused() {
    let file = FORMAT_1.replace("**Date", "<!-- gaia-party transcript format 2 -->\n\n**Date");
    let error = Transcript::parse(&file).unwrap_err();
    assert!(error.message().contains("format 2"), "{error}");
}

#[test]
fn other_documents_are_not_transcripts() {
    for file in [
        "",
        "# Party Mode\n\nHow to hold a party.\n",
        "# Tournament\n\n## Round 1\n\n**Ada:** won\n",
        "# Meeting\n\n**Participants:** Ada\n\n## Action Items\n\n- [ ] Ada: tea\n",
        &format!("# Manual\n\n````markdown\n{FORMAT_1}````\n"),
    ] {
        let error = Transcript::parse(file).unwrap_err();
        assert_eq!(error.message(), "This is not a party transcript", "{file}");
    }
}

#[test]
fn a_search_needs_every_word_and_ignores_case() {
    assert!(fixture().mentions("ÉLODIE insurer"));
    assert!(!fixture().mentions("élodie penguin"));
}
