use super::*;
use crate::party::agenda::{Method, Order};
use crate::roster::Kind;

const ROSES: &str = "version: 1\nphases:\n  - {title: Roses, ask: What works today?, speakers: everyone, blind: true}\n  - {title: Thorns, ask: What hurts?, speakers: everyone}\n";

fn read(source: &str) -> Result<Agenda> {
    let ann = Guest::new("ann", "Ann Lee", "Head Baker", Kind::Agent { module: "dev".into() });
    parse::agenda("roses", "roses.yaml", source, &[&ann])
}

#[test]
fn every_built_in_agenda_is_read_as_a_users_would_be() {
    let folder = tempfile::tempdir().unwrap();
    let (files, warnings) = list(&Project::for_test(folder.path()), &[]);
    assert_eq!(warnings, [""; 0]);
    let names: Vec<_> = files.iter().map(|file| file.agenda.name.as_str()).collect();
    assert_eq!(
        names,
        [
            "brainstorm",
            "consensus",
            "decide",
            "discussion",
            "focus-group",
            "pre-mortem",
            "six-hats"
        ]
    );
    assert_eq!(files[3].agenda, Agenda::default());
    assert!(files.iter().all(|file| !file.agenda.description.is_empty()));
}

#[test]
fn every_field_of_version_one_is_read() {
    let source = include_str!("../../../tests/fixtures/agenda-v1.yaml");
    let expected: Agenda = serde_yaml::from_str(&source.replace("[Ann]", "Ann")).unwrap();
    assert_eq!(read(source).unwrap(), Agenda { name: "roses".into(), ..expected });
}

#[test]
fn an_agenda_is_the_same_however_it_is_typed() {
    let clean = read(ROSES).unwrap();
    assert_eq!(
        (clean.order, clean.phases[0].ask.as_str(), clean.phases[0].blind, clean.phases[1].blind),
        (Order::Sequence, "What works today?", true, false)
    );
    for typed in [
        &ROSES.replace('\n', "\r\n"),
        &format!("```yaml\n{}```\n", ROSES.replace("  ", "\t")),
        "# Mine\n\nPhases:\n- Title: Roses\n  Ask: What works today?\n  Speakers: All\n  Blind: Yes\n\n- TITLE: “Thorns”\n  ask: >\n    What\n    hurts?\n  speakers: Everyone\n  blind:\n",
        "phases:\n\t- title: Roses\n\t\task: What works today?\n\t\tspeakers: everyone\n\t\tblind: on\n\t- title: Thorns\n\t\task: What hurts?\n\t\tspeakers: everyone\n",
    ] {
        assert_eq!(read(typed).unwrap(), clean, "{typed}");
    }
}

#[test]
fn a_question_keeps_its_colons_commas_and_hashes() {
    for (typed, ask) in [
        (
            "- title: A\n  ask: Rule one: what, if anything, ails station #4?",
            "Rule one: what, if anything, ails station #4?",
        ),
        ("- ask: Rule one: why?\n  title: A", "Rule one: why?"),
        ("- {title: A, ask: \"What, and why #4?\"}", "What, and why #4?"),
    ] {
        assert_eq!(read(&format!("phases:\n{typed}")).unwrap().phases[0].ask, ask);
    }
}

#[test]
fn speakers_are_names_roles_a_number_or_gaia() {
    let agenda = read("phases:\n- {title: A, ask: B, speakers: [ann, head baker]}\n- {title: A, ask: B, speakers: 2}\n- {title: A, ask: B, speakers: Gaia}").unwrap();
    assert_eq!(
        agenda.phases.iter().map(|phase| phase.speakers()).collect::<Vec<_>>(),
        ["ann, head baker", "2", "gaia"]
    );
    assert_eq!(agenda.phases[2].method(), Method::Answer);
}

#[test]
fn a_fault_is_named_with_its_line_and_a_suggestion() {
    for (from, to, line, advice) in [
        ("blind", "blnd", 3, "Did you mean blind?"),
        ("blind: true", "blind: maybe", 3, "`blind: true`"),
        ("hurts?, speakers: everyone", "hurts?, speakers: evryone", 4, "Did you mean everyone?"),
        ("hurts?, speakers: everyone", "hurts?, speakers: 0", 4, "Invite them"),
        ("What hurts?", "What hurts, and why?", 4, "quotation marks"),
        ("ask: What hurts?, ", "", 4, "Add the question"),
        ("title: Thorns, ", "", 4, "A phase is written as"),
        ("title: Thorns", "title: Thorns, step: idaes", 4, "Did you mean ideas?"),
        ("title: Thorns", "title: Thorns, step: signs", 4, "`step: risks`"),
        ("title: Thorns", "title: Thorns, step: cluster", 4, "Leave `speakers` out"),
        ("title: Thorns", "title: Thorns, directions: [a]", 4, "`step: ideas`"),
        ("version: 1", "version: 2", 1, "Update gaia-party"),
        ("phases", "phses", 2, "Did you mean phases?"),
        (
            "  - {title: Thorns",
            "  - title: T\n    ask: Q\n    directions:\n      - a\n    step: ideas\n  - title: U\n    aks: Q\n  - {title: Thorns",
            10,
            "Did you mean ask?",
        ),
    ] {
        let error = read(&ROSES.replace(from, to)).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("roses.yaml, line {line}: ")) && error.contains(advice),
            "{to}: {error}"
        );
    }
    for source in [
        "",
        "phases: []",
        "- a",
        "phases:\n- {title: A, ask: B, speakers: gaia}",
        "phases:\n- {title: A",
    ] {
        assert!(read(source).unwrap_err().to_string().contains("line "), "{source}");
    }
}
