//! Manifests, BMAD's configuration and agents' own files.

use super::agent;
use crate::roster::manifest::{Manifest, parse};
use crate::roster::{Persona, bmad, persona};

const HEADER: &str = "name,displayName,title,module\n";

fn listings(manifest: &Manifest) -> Vec<String> {
    manifest.agents.iter().map(|listed| listed.guest.listing()).collect()
}

fn persona_in(file: &str) -> Persona {
    let mut guest = agent("a", "A", "dev");
    persona::complete(&mut guest, file).unwrap();
    guest.persona
}

#[test]
fn a_manifest_as_people_save_it_reads_like_a_clean_one() {
    for saved in [
        "name,displayName,title,module\nqa,Quinn,\"R&D, lead\",dev\n",
        "module,title,extra,displayName,name\r\ndev,\"R&amp;D, lead\",x,Quinn,qa",
        "sep=;\nName;Display Name;TITLE;Module;;\n;;;\n\nqa;Quinn;R&D, lead;dev;;\n",
        "Our agents\n \nname\tdisplay_name\ttitle\tmodule\rqa\tQuinn\tR&D, lead\tdev\r",
        " \n\"name\", \"displayName\", \"title\", \"module\"\n\"qa\", \"Quinn\" , \"R&D, lead\", \"dev\"\n",
        "```csv\nname,displayName,title,module\n# a note\nname,displayName,title,module\nqa,Quinn,\"R&D, lead\",dev\n```\n",
    ] {
        let manifest = parse("m.csv", saved).unwrap();
        assert_eq!(listings(&manifest), ["Quinn — R&D, lead (dev)"], "{saved:?}");
        assert_eq!(manifest.warnings, [""; 0], "{saved:?}");
    }
}

#[test]
fn abstract_rows_and_the_moderator_are_no_guests() {
    let rows = "_base,B,,dev\norchestrator,Gaia,,core\nBMad-Master,M,,core\ndev,,,dev\n";
    assert_eq!(listings(&parse("m.csv", &format!("{HEADER}{rows}")).unwrap()), ["dev (dev)"]);
}

#[test]
fn a_row_that_cannot_be_trusted_is_reported_with_its_line() {
    let long = format!("b,{},T,dev", "n".repeat(101));
    for (row, fault) in [
        ("b,B,Lead, nights,dev", "Skipping line 4 of m.csv: it has 5 values for 4 columns"),
        ("A,B,T,dev", "Skipping line 4 of m.csv: the id 'A' is listed already"),
        (",B,T,dev", "Skipping line 4 of m.csv: its `name` (the id) is empty"),
        ("b,\"B,T,dev\nc,C,T,dev", "Skipping line 4 of m.csv: a quotation mark is not closed"),
        ("Total", "Skipping line 4 of m.csv: it holds one value"),
        ("b,B,dev", "The agent on line 4 of m.csv has no module"),
        (&long, "Skipping line 4 of m.csv: its name is over 100 characters"),
    ] {
        let manifest = parse("m.csv", &format!("{HEADER}a,A,T,dev\n\n{row}\n")).unwrap();
        assert!(manifest.warnings[0].starts_with(fault), "{:?}", manifest.warnings);
        assert_eq!(manifest.agents[0].guest.id, "a");
    }
}

#[test]
fn missing_columns_are_named() {
    assert!(
        parse("m.csv", "id,who\na,A\n").unwrap_err().message().contains("`name` and `displayName`")
    );
    let manifest = parse("m.csv", "name,displayName,title\na,A,T\n").unwrap();
    assert_eq!(manifest.warnings, ["The manifest m.csv has no `module` column"]);
}

#[test]
fn a_manifest_holds_at_most_a_thousand_agents() {
    let rows =
        |count| (0..count).fold(HEADER.to_owned(), |all, at| all + &format!("a{at},A,T,dev\n"));
    assert_eq!(parse("m.csv", &rows(1000)).unwrap().agents.len(), 1000);
    assert!(parse("m.csv", &rows(1001)).unwrap_err().message().contains("limit of 1000 agents"));
}

#[test]
fn principles_come_apart_however_the_cell_joins_them() {
    for cell in [
        "- Don&apos;t guess. - Ask.",
        "Don't guess.; Ask.",
        "Don't guess. Ask.",
        "1. Don't\n   guess.\n2. Ask.",
    ] {
        let source = format!(
            "name,displayName,role,communicationStyle,principles\na,A,Tester,Dry,\"{cell}\"\n"
        );
        let persona = parse("m.csv", &source).unwrap().agents.remove(0).guest.persona;
        assert_eq!(persona.convictions, ["Don't guess.", "Ask."], "{cell}");
        assert_eq!((persona.background.as_str(), persona.style.as_str()), ("Tester", "Dry"));
    }
}

#[test]
fn an_agents_file_gives_its_summary_under_any_headings() {
    for file in [
        "## Persona\n- **Communication style:** Dry and\n  brief.\n- **Tools:** none\n\n## X\n**Guiding principles:**\n\n- One\n!load.sh\n\n- Two\n\nA rule.\n\n## Principles\n- Other",
        "**Guiding Principles**:\r\n1. One\r\n2. Two\r\n- **Communication Style**: Dry and brief.\r\n- **Tools:** none\r\n",
        "### Communication Style\n\nDry and brief.\n\n### Principles\n* One\n* Two\n## Rules\n- A rule",
        "- **Guiding principles:**\n  - One\n  - Two\n- Unrelated\n\n**Communication style:**\nDry and brief.\n---\nA rule",
        "<persona><communication_style>Dry and brief.</communication_style>\n<principles>- One - Two</principles></persona>",
    ] {
        let expected = Persona {
            style: "Dry and brief.".into(),
            convictions: vec!["One".into(), "Two".into()],
            ..Persona::default()
        };
        assert_eq!(persona_in(file), expected, "{file:?}");
    }
}

#[test]
fn a_persona_stays_a_summary_however_long_the_file() {
    let persona = persona_in(&format!(
        "**Communication style:** {}\n\n**Guiding principles:**\n{}",
        "word ".repeat(10_000),
        "- A principle\n".repeat(500)
    ));
    assert_eq!((persona.style.chars().count(), persona.convictions.len()), (2000, 24));
}

#[test]
fn the_manifest_wins_over_the_file_which_may_name_a_back_end() {
    let mut guest = agent("a", "A", "dev");
    guest.persona.style = "From the manifest".into();
    persona::complete(
        &mut guest,
        "---\nbackend: claude\n---\n**Communication style:** From the file",
    )
    .unwrap();
    assert_eq!(guest.persona.style, "From the manifest");
    assert_eq!(guest.backend.as_deref(), Some("claude"));
    assert!(persona::complete(&mut guest, "---\ntools: [a\n---\n").is_ok());
    assert!(persona::complete(&mut guest, "---\nbackend: local\ntools: [a\n---\n").is_err());
}

#[test]
fn bmads_files_merge_field_by_field_and_keep_their_order() {
    let mut config = bmad::Config::default();
    let first = "[core]\ncommunication_language = 'French'\n[agents.z]\nname = 'Zoe'\ntitle = 'Old'\nmodule = 'bmm'\ndescription = 'Plans.'\n[agents.a]\nname = 'Al'\n";
    config.merge("one.toml", first).unwrap();
    config.merge("two.toml", "[core]\ncommunication_language = 'Polski'\n[agents.z]\ntitle = 'New'\n[agents.m]\nname = 'Mo'\n").unwrap();
    let manifest = config.manifest().unwrap();
    assert_eq!(listings(&manifest), ["Zoe — New (bmm)", "Al", "Mo"]);
    assert_eq!(manifest.agents[0].guest.persona.background, "Plans.");
    assert_eq!(config.language.as_deref(), Some("Polski"));
    let fault = config.merge("bad.toml", "[agents.x]\nname = Bare Words\n").unwrap_err();
    assert!(fault.message().starts_with("Line 2 of bad.toml"), "{fault}");
}
