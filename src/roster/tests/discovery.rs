//! Stakeholder files: frontmatter, the cap, the budget and the body.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::labels;
use crate::roster::Persona;
use crate::roster::stakeholders::{Discovery, NewStakeholder, body, discover};
use crate::text::one_line;

fn one(source: &str) -> Discovery {
    discover(vec!["folder/a.md".into()], |_| Ok(source.into()))
}

/// Discovers files `00.md`, `01.md`… whose frontmatter takes these numbers of tokens, and says
/// how many were opened.
fn sized(tokens: &[usize]) -> (Discovery, usize) {
    let mut opened = 0;
    let files = (0..tokens.len()).map(|at| format!("{at:02}.md")).collect();
    let found = discover(files, |file| {
        opened += 1;
        // The name, the role and the spaces after them take six bytes.
        let tag = "x".repeat(4 * tokens[file[..2].parse::<usize>().unwrap()] - 6);
        let persona = "The rest of the persona is free. ".repeat(40);
        Ok(format!(
            "---\nname: N{}\nrole: R\ntags: {tag}\nexpertise: {persona}\n---\n{persona}",
            &file[..2]
        ))
    });
    (found, opened)
}

#[test]
fn the_frontmatter_carries_the_voice() {
    let found = one(
        "---\nname: Rosa\nrole: Porter\ntags: [a, '#b', A]\nexpertise: [bags, taxis]\npersonality: |\n  Calm.\n  Dry.\nperspective: Ask Dr. Lee first. Tips matter!\nbackend: cmd:say  'a  b'\n---\nBody",
    );
    let rosa = &found.stakeholders[0];
    assert_eq!((rosa.id.as_str(), rosa.file()), ("a", Some("folder/a.md")));
    assert_eq!(rosa.tags(), ["a", "b"]);
    assert_eq!(rosa.backend.as_deref(), Some("cmd:say  'a  b'"));
    assert_eq!(
        rosa.persona,
        Persona {
            background: "bags, taxis".into(),
            style: "Calm. Dry.".into(),
            convictions: vec!["Ask Dr. Lee first.".into(), "Tips matter!".into()],
            blind_spot: String::new(),
        }
    );
}

#[test]
fn a_file_as_people_type_it_reads_like_a_clean_one() {
    let clean = one("---\nname: Rosa\nrole: 'Lead: Nights'\ntags: [a, '1.10']\n---\n");
    assert_eq!(clean.stakeholders[0].tags(), ["a", "1.10"]);
    for typed in [
        "---\nname: Rosa\nrole: Lead: Nights\ntags: a, 1.10\n---",
        "\n\n--- \r\nName: Rosa \r\nROLE: Lead: Nights # since May\r\ntags: [a, 1.10]\r\n---\r\n",
        "---\rname: Rosa\rrole: Lead: Nights\rtags: a; 1.10\r---\r",
        "---\nname:\u{a0}Rosa\nrole:\tLead: Nights\ntags:\n\t- a\n\t- 1.10\n---\n",
        "```markdown\n---\nname: Rosa\nrole: Lead: Nights\ntags: a, 1.10\n---\n```\n",
        "---\nname:Rosa\nrole：Lead: Nights\ntags:a，1.10\n---\n",
        "---\n  name: Rosa\n  role: Lead: Nights\n  tags: [a, 1.10]\n  slug: theirs\n---\n",
    ] {
        assert_eq!(one(typed), clean, "{typed:?}");
    }
}

#[test]
fn bad_frontmatter_is_skipped_once_with_its_cause_on_the_next_line() {
    for (source, cause) in [
        ("\n---\nname: A\nrole: [B\n---\n", "line 4"),
        ("---\nname: A\nrole: B\n", "the second is missing"),
        ("# Rosa\n", "must start with a `---` line"),
        ("---\njust words\n---\n", "`name: value`"),
        ("---\nname: A\nrole: B\nName: C\n---\n", "`Name` is given twice"),
    ] {
        let found = one(source);
        assert_eq!((found.stakeholders.len(), found.warnings.len()), (0, 1));
        let (first, detail) = found.warnings[0].split_once('\n').unwrap();
        assert_eq!(first, "Skipping a.md: invalid YAML frontmatter");
        assert!(detail.contains(cause), "{detail}");
    }
}

#[test]
fn other_faults_are_named() {
    let long = format!("name: {}\nrole: B", "n".repeat(101));
    for (fields, fault, loads) in [
        ("role: B", "has no `name`\n", 0),
        ("name: A\nrole: ''", "has no `role`\n", 0),
        ("tags: x", "has no `name` and no `role`", 0),
        (&long, "over 100 characters", 0),
        ("name: A\nrole: B\ntag: x", "unknown field `tag`\nDid you mean tags?", 1),
    ] {
        let found = one(&format!("---\n{fields}\n---\n"));
        assert!(found.warnings[0].contains(fault), "{:?}", found.warnings);
        assert_eq!(found.stakeholders.len(), loads);
    }
}

#[test]
fn a_name_is_one_harmless_line() {
    let found = one("---\nname: \"Ro\\e[31msa\\n## Round 9\"\nrole: B\n---\n");
    assert_eq!(labels(&found.stakeholders), ["Rosa ## Round 9"]);
}

#[test]
fn past_fifty_files_the_first_fifty_are_used_ignoring_case() {
    let (full, _) = sized(&[10; 50]);
    assert_eq!((full.stakeholders.len(), full.warnings.len()), (50, 0));
    let mut files: Vec<_> = (0..50).map(|at| format!("z/b{at:02}.md")).collect();
    files.extend(["a/Zed.md".into(), "z/A.md".into()]);
    let found = discover(files, |file| Ok(format!("---\nname: {file}\nrole: R\n---\n")));
    assert_eq!(
        found.warnings,
        ["Stakeholder cap exceeded: 52 files found, using first 50 alphabetically"]
    );
    let names = labels(&found.stakeholders);
    assert_eq!((names.len(), names[0], names[49]), (50, "z/A.md", "z/b48.md"));
}

#[test]
fn scanning_stops_when_the_total_reaches_four_thousand_tokens() {
    let (found, opened) = sized(&[100; 45]);
    assert_eq!((found.stakeholders.len(), opened), (40, 40));
    assert!(found.warnings[0].starts_with(
        "Stakeholder token budget reached (4000 of 5000 tokens used): 5 files left out\n"
    ));
    assert_eq!(sized(&[3999, 100]).0.stakeholders.len(), 2);
    assert_eq!(sized(&[100; 40]).0.warnings, [""; 0]);
}

#[test]
fn a_file_that_would_pass_five_thousand_tokens_is_left_out() {
    assert_eq!(sized(&[3000, 2000]).0.stakeholders.len(), 2);
    let (found, _) = sized(&[3000, 2001, 100]);
    assert_eq!(labels(&found.stakeholders), ["N00", "N02"]);
    assert!(found.warnings[0].contains("1 file left out\n"));
    assert!(found.warnings[0].ends_with("01.md"));
}

#[test]
fn a_file_of_more_than_a_hundred_lines_warns_and_keeps_its_body() {
    let file = |lines: usize| {
        format!("---\r\nname: A\r\nrole: B\r\n---\r\n{}", "line\r\n".repeat(lines - 4))
    };
    assert_eq!(body("x/a.md", &file(100)).warning, None);
    assert_eq!(one(&file(101)).warnings, [""; 0]);
    let long = body("x/a.md", &file(101));
    assert_eq!(long.text, "line\n".repeat(97).trim_end());
    assert_eq!(
        long.warning.unwrap(),
        "Stakeholder file a.md exceeds 100 lines — consider trimming for optimal context usage."
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn a_new_stakeholder_reads_back_as_typed(
        typed in r#"(---|: | #|\n|null|1\.10|backend: x|[-*&!%@`'"\[\]{}|>a林 ]){1,8}"#
    ) {
        prop_assume!(!typed.trim().is_empty());
        let new = NewStakeholder {
            name: typed.clone(),
            role: typed.clone(),
            expertise: typed.clone(),
            personality: typed.clone(),
            ..NewStakeholder::default()
        };
        let found = one(&new.to_markdown().unwrap());
        let guest = &found.stakeholders[0];
        let expected = one_line(&typed);
        prop_assert_eq!([&guest.name, &guest.title, &guest.persona.style], [&expected; 3]);
        prop_assert_eq!(&guest.backend, &None);
    }
}
