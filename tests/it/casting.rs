//! Stakeholders from a topic, from a spreadsheet and from interview notes.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

fn replying(sandbox: &Sandbox, reply: &str) -> String {
    sandbox.write(sandbox.home.join("reply"), reply);
    sandbox.script("caster.sh", "cat > ~/prompt; cat ~/reply")
}

pub fn five() -> String {
    let block = |name| {
        format!(
            "1. **NAME:** {name}\n- **Role:** Cook\nEXPERTISE: Eggs\nBELIEF: We waste 31 kg\nBELIEF: It costs 900 euros.\n\n"
        )
    };
    format!("Here they are.\n\n{}", ["Ana", "Ben", "Cy", "Dee", "Eli"].map(block).concat())
}

fn people(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    let roster = sandbox.run(&["roster", "--json"]).exits(0).json();
    roster["stakeholders"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!([one["name"], one["role"], one["tags"]]))
        .collect()
}

#[test]
fn a_cast_is_written_only_once_it_is_agreed_and_as_it_was_edited() {
    let sandbox = Sandbox::new();
    sandbox.write("brief.md", "The kitchen throws away 31 kg.");
    let backend = replying(&sandbox, &five());
    let cast = ["cast", "Drop the buffet?", "--context", "brief.md", "--backend", &backend];
    for typed in ["", "no\n", "drop 1 2 3 4 5\n"] {
        assert_has(&sandbox.run_typing(&cast, typed).exits(0).stdout, "5. Eli — Cook");
        assert_eq!(sandbox.files(), ["brief.md"]);
    }
    assert_has(&sandbox.read(sandbox.home.join("prompt")), "> The kitchen throws away 31 kg.");
    let outcome = sandbox
        .run_typing(&cast, "drop 9\ndrop 2, 4 5\nedit 2\nCyril\nWaiter\n\n\n\nfloor\n\n")
        .exits(0);
    assert_has(&outcome.stderr, "a number from 1 to 5");
    assert_eq!(
        people(&sandbox),
        [json!(["Ana", "Cook", []]), json!(["Cyril", "Waiter", ["floor"]])]
    );
    // The belief with a figure that no document gives is gone.
    assert_eq!(
        sandbox.read("custom/stakeholders/ana.md"),
        "---\nname: Ana\nrole: Cook\nexpertise: Eggs\nperspective: We waste 31 kg.\n---\n"
    );

    sandbox.write("custom/stakeholders/ana.md", "---\nname: Ana\nrole: Mine\n---\n");
    assert_has(
        &sandbox.run(&[&cast[..], &["--yes"]].concat()).exits(0).stderr,
        "Skipping Ana: The name Ana is already taken",
    );
    assert_eq!((people(&sandbox).len(), &people(&sandbox)[0][1]), (6, &json!("Mine")));
    let backend = replying(&sandbox, "I would rather not.");
    assert_has(
        &sandbox.run(&["cast", "Lunch?", "--yes", "--backend", &backend]).exits(1).stderr,
        "proposed no stakeholder",
    );
}

#[test]
fn a_workbook_gives_stakeholders_with_no_call_and_no_private_column() {
    let sandbox = Sandbox::from_fixture("office");
    let outcome =
        sandbox.run(&["stakeholder", "import", "staff.xlsx", "--backend", "cmd:false"]).exits(0);
    assert_has(&outcome.stderr, "private details: E-mail");
    assert_has(&outcome.stderr, "(Rosa Lima): The stakeholder's role is missing");
    assert_eq!(
        people(&sandbox),
        [
            json!(["Tom Okoro", "Dishwasher", ["kitchen"]]),
            json!(["Zoé Müller", "Breakfast cook", ["kitchen"]])
        ]
    );
    let file = sandbox.read("custom/stakeholders/zoé-müller.md");
    assert_has(&file, "---\n\nNotes: Starts at 5:00,");
    assert_lacks(&file, "example.test");
    assert_has(
        &sandbox.run(&["stakeholder", "import", "staff.xlsx"]).exits(1).stderr,
        "No stakeholder was written",
    );
}

#[test]
fn a_csv_file_gives_the_same_people_however_it_was_saved() {
    for saved in [
        "name,role,tags\nZoé,\"Cook, nights\",\"a,b\"\nTom,Porter,\n",
        "\u{feff}Our staff\r\n\r\nTags;NAME;Title;Job Title\r\n\"a;b\";Zoé;Ms;Cook, nights\r\n;;;\r\n;Tom;Mr;Porter\r\n",
        "sep=\t\nFull name\tPosition\tTeam\nZoé\tCook, nights\ta, b\nFull name\tPosition\tTeam\nTom\tPorter",
        "name, role, tags\nZoé, \"Cook, nights\", \"a, b\"\nTom, Porter\ntom, Twin\nBad, one, two, three\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("people.CSV", saved);
        sandbox.run(&["stakeholder", "import", "people.CSV"]).exits(0);
        assert_eq!(
            people(&sandbox),
            [json!(["Tom", "Porter", []]), json!(["Zoé", "Cook, nights", ["a", "b"]])],
            "{saved}"
        );
    }
}

#[test]
fn an_import_past_the_cap_or_without_its_columns_writes_nothing() {
    let rows: String = (0..51).map(|number| format!("P{number},Cook\n")).collect();
    for (saved, words) in [
        (
            format!("name,role\n{rows}"),
            "Cannot add 51 stakeholders: there are 0 files, and the cap is 50",
        ),
        ("name,age\nAna,40\n".to_owned(), "no header with a column `role`"),
        ("name,role\n".to_owned(), "no row with a name and a role"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("people.csv", saved);
        assert_has(&sandbox.run(&["stakeholder", "import", "people.csv"]).exits(1).stderr, words);
        assert_eq!(sandbox.files(), ["people.csv"]);
    }
}

#[test]
fn a_belief_is_kept_only_with_a_quotation_of_that_persons_in_the_sources_own_words() {
    const REPLY: &str = "NAME: Rosa Lima\nROLE: Night porter\n\
        BELIEF: Nights are lonely.\nQUOTE: \"want to be alone at the desk\"\n\
        BELIEF: I made this up.\nQUOTE: The buffet is the best thing we have.\n\
        BELIEF: That was Tom.\nQUOTE: The bins are full by nine\n\
        BELIEF: That was the question.\nQUOTE: Is the night shift too long\n\
        NAME: Ghost\nROLE: Owner\nBELIEF: Boo.\nQUOTE: Nobody ever said this sentence.\n";
    let (own, question, toms) = (
        "I don’t want to be alone\nat the desk.",
        "Is the night shift too long?",
        "The bins are full by nine.",
    );
    for (file, notes, flags) in [
        (
            "a.md",
            format!("# Notes\n## Rosa Lima\nQ: {question}\n### Nights\n{own}\n## Tom\n{toms}\n"),
            &[][..],
        ),
        (
            "a.txt",
            format!(
                "Interview with Rosa Lima\n\nInterviewer: {question}\n{own}\n\nInterview with Tom\n{toms}\n"
            ),
            &[],
        ),
        ("b.txt", format!("Me: {question}\nRosa Lima (porter): {own}\nTom: {toms}\n"), &[]),
        (
            "a.csv",
            format!("Survey\nName;Email;{question}\nRosa Lima;r@x.test;\"{own}\"\nTom;;{toms}\n"),
            &["--notes"],
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, notes);
        let backend = replying(&sandbox, REPLY);
        let outcome = sandbox
            .run(&[&["stakeholder", "import", file, "--backend", &backend], flags].concat())
            .exits(0);
        assert_has(&outcome.stderr, "Ghost is left out");
        assert_eq!(
            sandbox.read("custom/stakeholders/rosa-lima.md"),
            format!(
                "---\nname: Rosa Lima\nrole: Night porter\nperspective: Nights are lonely.\n---\n\nTheir own words, from {file}:\n\n> I don’t want to be alone at the desk.\n"
            )
        );
        assert_lacks(&sandbox.read(sandbox.home.join("prompt")), "r@x.test");
    }
}

#[test]
fn a_small_model_is_asked_one_thing_a_call_and_puts_no_belief_on_a_real_person() {
    const MODEL: &str = r#"case $(cat) in
        *'would lose'*) printf '1. Chef Zoé: she cooks\n2. Waiters\n3. Porter\n' ;;
        *'would gain'*) printf '1. Waiter\n2. Owner (of the hotel)\n' ;;
        *'have to pay'*) echo '1. Manager' ;;
        *'are against'*) echo 'It worries me.' ;;
        *'List the names'*) printf '1. Zoé\n2. Nobody\n' ;;
        *'What is the job'*) echo 'Likely that of a cook.' ;;
        *'Copy the three'*) printf '1. "I start at five each day."\n2. "I love the early start."\n' ;;
        *) echo 'I want it.' ;;
    esac"#;
    let sandbox = Sandbox::new();
    sandbox.write("custom/party.yaml", "small_model: true");
    sandbox.write("notes.md", "# Zoé, cook\nI start at five each day.\n");
    let backend = sandbox.script("small.sh", MODEL);
    sandbox
        .run(&["cast", "Drop the buffet?", "--context", "notes.md", "--yes", "--backend", &backend])
        .exits(0);
    sandbox.run(&["stakeholder", "import", "notes.md", "--backend", &backend]).exits(0);
    assert_eq!(
        people(&sandbox).iter().map(|one| one[1].as_str().unwrap()).collect::<Vec<_>>(),
        ["Chef", "Waiters", "Owner", "Manager", "Cook"]
    );
    assert_has(&sandbox.read("custom/stakeholders/amara.md"), "perspective: It worries me.");
    assert_has(
        &sandbox.read("custom/stakeholders/zoé.md"),
        "perspective: I start at five each day.\n",
    );
}
