//! Whatever is said comes back as it was said, and whatever a file holds is read or refused.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, HeadingLevel, Tag};

use super::*;
use crate::fuzz::Fuzzer;
use crate::text;

/// What Markdown, HTML and the transcript's own structure are made of.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n", "\n\n", "\n\n", " ", " ", "  ", "    ", "\t", "\u{a0}", "\u{2028}", "\u{feff}",
    "tea", "Theo", "林美", "é", "🎉", "1", "1. ", "- ", "* ", "+ ", "- [ ] ", "[x] ", "None.",
    "#", "# ", "## ", "### ", "#### ", "## Round 9", "## Summary", "## Action Items", "## Follow-up",
    "# Party Mode — x", "**Participants:** A", "**Theo:** ", "**Theo**: ", "_Theo:_ ",
    "**Facilitator:** ", "**Moderator summary:** ", "Facilitator", "Unassigned", "[Stakeholder] ",
    ">", "> ", "*", "**", "_", "__", "~~", "`", "``", "```", "````", "~~~", "```verbatim\n", "\\", "\\\\",
    "---", "===", "***", "-", "—", "|", "|a|b|\n|-|-|\n", ":", ": ", ",", ".", "&", "&amp;", "\"", "!",
    "[", "]", "(", ")", "[a]: b", "<", "<b>", "</div>", "<script>", "<!--", "-->", "<?", "<https://a.b>",
    "](javascript:x)", "<!-- gaia-party transcript format 2 -->",
];

fn soup(most: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![30 => select(PIECES).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

/// As a back end hands over a reply: trimmed, and free of control characters.
fn words() -> impl Strategy<Value = String> {
    soup(14).prop_map(|words| text::clean(&words).trim().to_owned())
}

fn line() -> impl Strategy<Value = String> {
    soup(6).prop_map(|words| match text::one_line(&words) {
        line if line.is_empty() => "tea".to_owned(),
        line => line,
    })
}

fn entries() -> impl Strategy<Value = Vec<Entry>> {
    let entry = (0..6, line(), words()).prop_map(|(kind, speaker, text)| match kind {
        0 => Entry::Facilitator(text),
        1 => Entry::Summary(text),
        2 => Entry::Note(text),
        _ => Entry::Turn { speaker, text },
    });
    vec(entry, 0..4)
}

prop_compose! {
    fn party()(
        topic in line(),
        participants in vec(line(), 0..3),
        rounds in vec(entries(), 0..3),
        summary in words(),
        sections in vec((line(), words()), 0..3),
        items in vec((proptest::option::of(line()), line(), any::<bool>()), 0..3),
        follow_up in entries(),
    ) -> Transcript {
        Transcript { warnings: Vec::new(), about: String::new(),
            topic,
            date: "2026-01-02".into(),
            participants,
            rounds: (1..).zip(rounds).map(|(number, entries)| Round { number, entries }).collect(),
            summary,
            sections: sections.into_iter().map(|(title, body)| Section { title, body }).collect(),
            action_items: items.into_iter().map(|(owner, action, done)| ActionItem { owner, action, done }).collect(),
            follow_up,
        }
    }
}

proptest! {
    // `PROPTEST_CASES` makes a longer run of it.
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn writing_then_reading_gives_the_same_party(party in party()) {
        let file = party.to_markdown();
        prop_assert_eq!(Transcript::parse(&file), Ok(party), "{}", file);
    }

    #[test]
    fn a_markdown_viewer_sees_our_headings_and_no_html(party in party()) {
        let file = party.to_markdown();
        let mut headings = 0;
        for event in outline::parser(&file) {
            match event {
                Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H2 => headings += 1,
                Event::Html(html) | Event::InlineHtml(html) => prop_assert!(false, "{html} in {file}"),
                _ => {}
            }
        }
        let ours = 3 + party.rounds.len() + usize::from(!party.follow_up.is_empty());
        prop_assert_eq!(headings, ours, "{}", file);
    }

    #[test]
    fn the_page_is_inert(party in party()) {
        page::assert_inert(&party.to_html().unwrap());
    }
}

#[test]
fn fuzz_transcripts() {
    let fuzzer = Fuzzer { samples: &[FORMAT_1], words: PIECES, cases: 150 };
    fuzzer.run(|file| {
        let Ok(party) = Transcript::parse(file) else {
            return false;
        };
        page::assert_inert(&party.to_html().unwrap());
        let written = party.to_markdown();
        assert_eq!(text::clean(&written), written);
        assert_eq!(Transcript::parse(&written).unwrap().rounds, party.rounds);
        for index in 0..party.action_items.len() {
            let mut expected = party.action_items.clone();
            expected[index].done = true;
            let ticked = Transcript::tick(file, index).unwrap();
            assert_eq!(Transcript::parse(&ticked).unwrap().action_items, expected);
        }
        true
    });
}
