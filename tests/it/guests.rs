//! `roster` and `stakeholder new`: where guests come from, as a user sees it.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const M1: &str = "Tip: Create stakeholder personas with /gaia-create-stakeholder to invite domain experts to discussions.";

fn roster(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox.run(&[&["roster", "--json"], flags].concat()).exits(0).json()
}

fn labels(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|guest| guest["label"].as_str().unwrap()).collect()
}

fn manifest(name: &str) -> String {
    format!("name,displayName,title,module\na,{name},T,dev\n")
}

fn stakeholder(name: &str) -> String {
    format!("---\nname: {name}\nrole: R\n---\n")
}

fn new(name: &str) -> Vec<&str> {
    vec![
        "stakeholder",
        "new",
        "--name",
        name,
        "--role",
        "Lead: Nights",
        "--expertise",
        "E",
        "--personality",
        "P",
    ]
}

#[test]
fn an_untidy_project_gives_the_right_invite_list() {
    let outcome = Sandbox::from_fixture("hotel").run(&["roster"]).exits(0);
    assert_eq!(
        outcome.stdout,
        "Source: knowledge/agent-manifest.csv\n\n\
         Theo — Architect (lifecycle)\n\
         Quinn (qa) — QA Engineer (testing)\n\
         Quinn (solver) — Problem Solver, R&D (creative)\n\
         Dr. Okafor (dev)\n\
         [S] Élodie Marchand — Directrice de l’hébergement\n\
         [Stakeholder] theo — Owner\n\
         [S] Ольга — Lead: Night Audit\n\
         [S] 林美 — Concierge\n\n\
         Modules: lifecycle, testing, creative, dev\n\
         Tags: Hotel-Ops, finance, guests, 2026\n"
    );
    let skipped: Vec<_> = outcome.stderr.lines().filter(|line| line.contains(".md")).collect();
    assert_eq!(
        skipped,
        [
            "Skipping broken.md: invalid YAML frontmatter",
            "Skipping no-role.md: its frontmatter has no `role`",
            "Skipping unclosed.md: invalid YAML frontmatter"
        ]
    );
}

#[test]
fn the_json_has_its_promised_shape_and_follows_the_invitation_flags() {
    let sandbox = Sandbox::from_fixture("hotel");
    let some = roster(&sandbox, &["--invite", "theo", "--tag", "2026", "--personas"]);
    assert_eq!(
        some["agents"],
        json!([{"id": "architect", "label": "Theo", "name": "Theo", "title": "Architect", "module": "lifecycle",
            "persona": {
                "background": "Designs systems. Examples: a new service, a migration",
                "style": "Draws the boxes before he talks. Asks what breaks first.",
                "convictions": ["Fewer moving parts", "Measure before scaling"], "blind_spot": ""}}])
    );
    assert_eq!(
        roster(&sandbox, &["--tag", "2026"])["stakeholders"],
        json!([{"id": "utf16", "label": "林美", "name": "林美", "role": "Concierge",
            "tags": ["guests", "2026"], "file": "custom/stakeholders/utf16.md"}])
    );
    let hotel = roster(&sandbox, &["--invite", "all hotel-ops"]);
    assert_eq!(labels(&hotel["stakeholders"]), ["Élodie Marchand", "Ольга"]);
    assert_eq!(hotel["warnings"].as_array().unwrap().len(), 3);
    let nobody = sandbox.run(&["roster", "--tag", "spa"]).exits(1).stderr;
    assert_has(&nobody, "\nTag 'spa' matches no stakeholders\n");
    assert_has(
        &nobody,
        "\nCannot start party: no agents or stakeholders selected. Select at least one participant.\n",
    );
}

#[test]
fn an_empty_folder_has_the_built_in_cast_a_tip_and_no_warning() {
    let outcome = Sandbox::new().run(&["roster"]).exits(0);
    assert_eq!((outcome.last_line(), outcome.stderr.as_str()), (M1, ""));
    let roster = roster(&Sandbox::new(), &["--personas"]);
    assert_eq!(roster["source"], "built-in");
    let agents = roster["agents"].as_array().unwrap();
    assert!(agents.len() >= 16);
    for (id, name) in [
        ("architect", "Winston"),
        ("dev", "Amelia"),
        ("test-architect", "Murat"),
        ("sm", "Bob"),
        ("analyst", "Mary"),
    ] {
        assert!(agents.iter().any(|agent| agent["id"] == id && agent["label"] == name), "{id}");
    }
    assert_has(&outcome.stdout, "Modules: lifecycle, dev, creative, testing\n");
    let mut said = HashSet::new();
    for persona in agents.iter().map(|agent| &agent["persona"]) {
        let convictions = persona["convictions"].as_array().unwrap();
        assert!(convictions.len() >= 4, "{persona}");
        for conviction in convictions.iter().map(|words| words.as_str().unwrap()) {
            // A small model is given one or two, and must be able to say them as its own.
            assert!(conviction.starts_with("I ") && conviction.len() <= 90, "{conviction}");
        }
        for part in convictions
            .iter()
            .chain(["background", "style", "blind_spot"].map(|part| &persona[part]))
        {
            assert!(part != "" && said.insert(part.to_string()), "{persona}");
        }
    }
}

#[test]
fn the_examples_load_without_a_warning_or_a_question() {
    let sandbox = Sandbox::new();
    sandbox.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("custom"), "custom");
    let hotel = roster(&sandbox, &["--tag", "hotel-ops"]);
    assert_eq!(
        labels(&hotel["stakeholders"]),
        ["Dariel Osei", "Marisol Vega", "[Stakeholder] Winston"]
    );
    assert_eq!(hotel["warnings"], json!([]));
    assert_has(&sandbox.run(&["trust"]).exits(0).stdout, "Nothing in this project is waiting");

    // Every commented setting is a real one.
    let example = sandbox.read("custom/party.yaml");
    let settings = example.lines().skip_while(|line| !line.starts_with("version"));
    let live: Vec<_> = settings
        .filter(|line| line.contains(':'))
        .map(|line| line.trim_start_matches("# "))
        .collect();
    sandbox.write("custom/party.yaml", live.join("\n"));
    let trusted = sandbox.run(&["trust", "--yes"]).exits(0);
    assert_eq!(trusted.stderr, "");
    assert_eq!(
        trusted.stdout.matches("custom/party.yaml: ").count(),
        live.join("").matches("(consent)").count()
    );
}

#[test]
fn each_source_gives_way_to_the_one_before_it() {
    let sandbox = Sandbox::new();
    for (at, source) in [
        "bmad/_cfg/agent-manifest.csv",
        ".bmad/_cfg/agent-manifest.csv",
        "_bmad/_config/agent-manifest.csv",
        "_bmad/config.toml",
        "_gaia/_config/agent-manifest.csv",
        "plugins/gaia/knowledge/agent-manifest.csv",
        "knowledge/agent-manifest.csv",
    ]
    .into_iter()
    .enumerate()
    {
        let name = format!("N{at}");
        if source.ends_with(".toml") {
            sandbox.write(source, format!("[agents.a]\nname = '{name}'\n"))
        } else {
            sandbox.write(source, manifest(&name))
        };
        let roster = roster(&sandbox, &[]);
        assert_eq!(
            (&roster["source"], labels(&roster["agents"])),
            (&json!(source), vec![name.as_str()])
        );
    }
    sandbox.write("mine.csv", manifest("Mine"));
    assert_eq!(labels(&roster(&sandbox, &["--manifest", "mine.csv"])["agents"]), ["Mine"]);
    assert_has(
        &sandbox.run(&["roster", "--manifest", "gone.csv"]).exits(1).stderr,
        "Cannot read the manifest",
    );
}

#[test]
fn a_source_without_agents_is_passed_over_and_a_broken_one_stops() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "knowledge/agent-manifest.csv",
        "name,displayName,title,module\norchestrator,Gaia,,core\n",
    );
    sandbox.write("_bmad/config.toml", "[core]\nproject_name = 'x'\n");
    sandbox.write("_bmad/_config/agent-manifest.csv", manifest("Older"));
    sandbox.write(
        "_bmad/core/config.yaml",
        "communication_language: Deutsch\noutput: {project-root}/docs\n",
    );
    let older = roster(&sandbox, &[]);
    assert_eq!(labels(&older["agents"]), ["Older"]);
    assert_has(older["warnings"][0].as_str().unwrap(), "lists no agents");
    assert_eq!(older["language"], "Deutsch");
    sandbox.write("_bmad/custom/config.user.toml", "[core]\ncommunication_language = 'French'\n");
    assert_eq!(roster(&sandbox, &[])["language"], "French");

    sandbox.write("knowledge/agent-manifest.csv", "x".repeat(4 * 1024 * 1024 + 1));
    assert_has(&sandbox.run(&["roster"]).exits(1).stderr, "over the limit of 4 MiB");
}

#[test]
fn an_agents_file_is_found_in_three_places_and_never_outside_the_project() {
    let sandbox = Sandbox::new();
    let style = |words: &str| format!("**Communication style:** {words}\n");
    sandbox.write(
        "plugins/gaia/knowledge/agent-manifest.csv",
        "name,displayName,title,module,path\na,A,,x,\nb,B,,x,\nc,C,,x,{project-root}\\team\\c.md\nd,D,,x,../home/d.md\n",
    );
    sandbox.write("plugins/gaia/knowledge/agents/a.md", style("beside"));
    sandbox.write("plugins/gaia/agents/b.md", style("above"));
    sandbox.write("team/c.md", style("named"));
    sandbox.write(sandbox.home.join("d.md"), style("private"));
    let roster = roster(&sandbox, &["--personas"]);
    assert_eq!(
        [0, 1, 2, 3].map(|at| &roster["agents"][at]["persona"]["style"]),
        ["beside", "above", "named", ""]
    );
}

#[test]
fn the_gaia_folder_wins_and_only_stakeholder_files_count() {
    let sandbox = Sandbox::new();
    for at in 0..49 {
        sandbox.write(format!("custom/stakeholders/n{at}.md"), stakeholder(&format!("N{at}")));
    }
    sandbox.write("custom/stakeholders/a.MD", stakeholder("Loses"));
    sandbox.write(".gaia/custom/stakeholders/a.MD", stakeholder("Wins"));
    for ignored in ["readme.md", "._a.md", "notes.txt", "old.md/b.md"] {
        sandbox.write(format!("custom/stakeholders/{ignored}"), "not a persona");
    }
    sandbox.write("custom/stakeholders/empty.md", "");
    let roster = roster(&sandbox, &[]);
    assert_eq!(roster["warnings"].as_array().unwrap().len(), 2);
    assert_has(&roster["warnings"].to_string(), "Skipping old.md/: folders are not searched");
    assert_has(&roster["warnings"].to_string(), "Skipping notes.txt");
    let names = labels(&roster["stakeholders"]);
    assert_eq!((names.len(), names[0]), (50, "Wins"));
    assert_has(&sandbox.run(&new("One More")).exits(1).stderr, "the cap is 50");
}

#[test]
fn what_notepad_and_word_do_to_a_stakeholder_is_undone_or_named() {
    let sandbox = Sandbox::new();
    sandbox.write("custom/stakeholders/tim.md.txt", stakeholder("Tim"));
    sandbox.write(
        "custom/stakeholders/ana.md",
        "---\nname: “Ana O’Neil”\nrole: “Lead: Nights”\ntags: [“ops”, ‘desk’]\n---\n",
    );
    let roster = roster(&sandbox, &[]);
    let ana = &roster["stakeholders"][0];
    assert_eq!(
        json!([ana["label"], ana["role"], ana["tags"]]),
        json!(["Ana O’Neil", "Lead: Nights", ["ops", "desk"]])
    );
    assert_has(&roster["warnings"][0].to_string(), "Skipping tim.md.txt");
}

#[test]
fn a_stakeholder_is_made_from_flags_or_from_answers() {
    let sandbox = Sandbox::new();
    let made =
        sandbox.run(&[new("../Rosa O'Neil"), vec!["--tags", "nights, desk"]].concat()).exits(0);
    assert_eq!(made.stdout, "custom/stakeholders/rosa-o-neil.md\n");
    assert_lacks(&made.stderr, "optional");
    let asked = sandbox.run_typing(
        &["stakeholder", "new"],
        "mary\nChef\nSauces\nLoud\nI taste everything.\nnights\n",
    );
    assert_has(&asked.exits(0).stderr, "Created [Stakeholder] mary — Chef");
    assert_eq!(
        sandbox.read("custom/stakeholders/mary.md"),
        "---\nname: mary\nrole: Chef\nexpertise: Sauces\npersonality: Loud\nperspective: I taste everything.\ntags: nights\n---\n"
    );
    let nights = roster(&sandbox, &["--tag", "nights"]);
    assert_eq!(labels(&nights["stakeholders"]), ["[Stakeholder] mary", "../Rosa O'Neil"]);
    assert_eq!(nights["stakeholders"][1]["role"], "Lead: Nights");
}

#[test]
fn a_stakeholder_who_cannot_be_saved_is_refused_and_nothing_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("custom/stakeholders/x.md", stakeholder("Ольга"));
    sandbox.write("custom/stakeholders/sam.md", "notes");
    sandbox.write(".gaia/custom/stakeholders/pat.md", stakeholder("Patricia"));
    let before = sandbox.files();
    let long = "n".repeat(101);
    for (name, code, fault) in [
        ("ОЛЬГА", 1, "The name Ольга is already taken by custom/stakeholders/x.md"),
        ("Sam", 1, "custom/stakeholders/sam.md already exists"),
        ("Pat", 1, ".gaia/custom/stakeholders/pat.md already exists"),
        ("ReadMe", 1, "never read as a stakeholder"),
        ("???", 2, "at least one letter or digit"),
        (&long, 2, "over 100 characters"),
    ] {
        assert_has(&sandbox.run(&new(name)).exits(code).stderr, fault);
    }
    assert_has(
        &sandbox.run(&["stakeholder", "new", "--name", "Al"]).exits(2).stderr,
        "give --role",
    );
    assert_has(
        &sandbox.run_typing(&["stakeholder", "new"], &"n".repeat(70_000)).exits(2).stderr,
        "64 KiB",
    );
    assert_eq!(
        (sandbox.files(), sandbox.read("custom/stakeholders/sam.md")),
        (before, "notes".into())
    );
}

#[test]
fn a_party_is_told_the_persona_the_body_and_the_rooms_scene_and_no_more() {
    let sandbox = Sandbox::from_fixture("hotel");
    sandbox.write("custom/stakeholders/long.md", stakeholder("Long") + &"Keeps bees.\n".repeat(97));
    sandbox
        .write("custom/rooms/a.yaml", "scene: It is raining.\nguests: [Theo, Long]\nrounds: 2\n");
    let script = r#"cat >> "$HOME/$GAIA_PARTY_SPEAKER"; echo "$GAIA_PARTY_SPEAKER speaks in $GAIA_PARTY_ROUND""#;
    let outcome = sandbox
        .run(&["run", "Roof", "--room", "a", "--backend", &sandbox.script("speak", script)])
        .exits(0);
    assert_has(&outcome.stdout, "Long speaks in 2");
    assert_lacks(&outcome.stdout, "speaks in 3");
    let too_long =
        "Stakeholder file long.md exceeds 100 lines — consider trimming for optimal context usage.";
    assert_eq!(outcome.stderr.matches(too_long).count(), 1);
    let theo = sandbox.read(sandbox.home.join("Theo"));
    for part in
        ["Draws the boxes", "Fewer moving parts", "Measure before scaling", "It is raining."]
    {
        assert_has(&theo, part);
    }
    for part in ["load-memory", "Operating rules", "Keeps bees."] {
        assert_lacks(&theo, part);
    }
    assert_has(&sandbox.read(sandbox.home.join("Long")), "Keeps bees.");
}
