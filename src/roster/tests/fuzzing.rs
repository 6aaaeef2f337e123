//! Whatever a file holds, it gives guests who are safe to show, or a warning.

use crate::fuzz::Fuzzer;
use crate::roster::{Guest, Roster, manifest, stakeholders};

fn assert_plain(guests: &[Guest]) {
    for guest in guests {
        assert!(!guest.label.is_empty());
        assert!(!format!("{}{}", guest.label, guest.title).contains(char::is_control));
    }
}

#[test]
fn fuzz_manifests() {
    let fuzzer = Fuzzer {
        samples: &[include_str!("../../../tests/fixtures/hotel/knowledge/agent-manifest.csv")],
        words: &[";", "\"\"", "name", "displayName", "&#27;", "&amp;", "sep=;\n"],
        cases: 500,
    };
    fuzzer.run(|file| {
        let listed = manifest::parse("agents.csv", file).unwrap_or_default().agents;
        let agents = listed.into_iter().map(|listed| listed.guest).collect();
        let roster = Roster::new(String::new(), agents, Vec::new());
        assert_plain(&roster.agents);
        !roster.agents.is_empty()
    });
}

#[test]
fn fuzz_frontmatter() {
    let fuzzer = Fuzzer {
        samples: &[
            include_str!("../../../tests/fixtures/hotel/custom/stakeholders/colon.md"),
            "```md\n---\nname: “Ana”\nrole:Chef: nights\ntags: [a, 1.10]\nperspective: &p\n\t- One\n\t- Two: 2\nexpertise: >\n  Soup\n---\nBody\n```",
        ],
        words: &["---\n", "*p", "&p ", "<<: ", "!", "? ", "\"\\e\"", "  ", "name: "],
        cases: 1_000,
    };
    fuzzer.run(|file| {
        let found = stakeholders::discover(vec!["a.md".into()], |_| Ok(file.to_owned()));
        assert!(!found.stakeholders.is_empty() || !found.warnings.is_empty());
        assert_plain(&found.stakeholders);
        !found.stakeholders.is_empty()
    });
}

#[test]
fn a_name_of_only_a_space_is_no_name() {
    let found = stakeholders::discover(vec!["a.md".into()], |_| {
        Ok("---\nname:“ ”\nrole:C\n\t-\n---".to_owned())
    });
    assert!(found.stakeholders.is_empty());
    assert!(found.warnings[0].contains("has no `name`"));
}
