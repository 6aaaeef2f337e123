//! PDF, Word, PowerPoint and Excel files in, and a Word file out.

use std::io::{Cursor, Read};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, fixture};
use crate::scripted::{prompt, speakers};

fn party<'a>(backend: &'a str, document: &'a str) -> [&'a str; 10] {
    [
        "run",
        "Waste",
        "--invite",
        "Mary",
        "--rounds",
        "1",
        "--backend",
        backend,
        "--context",
        document,
    ]
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is not next in:\n{text}")).1
    });
}

#[test]
fn a_guest_gets_headings_tables_and_the_number_of_each_page_or_slide() {
    let sandbox = Sandbox::from_fixture("office");
    let backend = speakers(&sandbox, "");
    for (file, parts) in [
        (
            "brief.pdf",
            &[
                "[Page 1]",
                "140 rooms",
                "[Page 2]",
                "# Costs",
                "|Food per guest|9.40|6.10|",
                "[Page 3]",
                "Frühstück",
            ][..],
        ),
        ("brief.docx", &["# Costs", "| Food per guest | 9.40 | 6.10 |", "Frühstück"]),
        (
            "deck.pptx",
            &["[Slide 1]", "Waste", "31 kg", "[Slide 2]", "Breakfast options", "Keep the buffet"],
        ),
        ("staff.xlsx", &["## Read me", "## Staff", "| Zoé | Müller | Breakfast cook |"]),
    ] {
        sandbox.run(&party(&backend, file)).exits(0);
        let given = prompt(&sandbox, "turn-1-Mary");
        assert_in_order(&given, parts);
        assert_lacks(&given, "Divider");
    }
}

#[test]
fn an_excerpt_of_a_long_document_keeps_its_page_number() {
    let sandbox = Sandbox::new();
    let filler = "Nothing here matters.\n\n".repeat(900);
    sandbox.write(
        "long.md",
        format!("[Page 1]\n{filler}[Page 2]\n{filler}The waste is 31 kg.\n\n{filler}"),
    );
    sandbox.write("custom/party.yaml", "window: 4096");
    sandbox.run(&party(&speakers(&sandbox, ""), "long.md")).exits(0);
    let given = prompt(&sandbox, "turn-1-Mary");
    let excerpt = given.split("[…]").find(|excerpt| excerpt.contains("31 kg")).unwrap();
    assert_has(excerpt, "[Page 2]");
}

#[test]
fn a_file_that_cannot_be_read_gets_its_cause_and_costs_no_more_than_itself() {
    let sandbox = Sandbox::from_fixture("office");
    let backend = speakers(&sandbox, "");
    for name in ["brief.pdf", "brief.docx", "deck.pptx"] {
        sandbox.write(
            format!("cut-{name}"),
            &std::fs::read(fixture("office").join(name)).unwrap()[..900],
        );
    }
    for (file, cause) in [
        ("scan.pdf", "scan.pdf has no text, and may be a scan"),
        ("locked.pdf", "locked.pdf is encrypted"),
        ("locked.xlsx", "locked.xlsx is encrypted"),
        ("cut-brief.pdf", "cut-brief.pdf is damaged"),
        ("cut-brief.docx", "cut-brief.docx is damaged"),
        ("cut-deck.pptx", "cut-deck.pptx is damaged"),
    ] {
        assert_has(&sandbox.run(&party(&backend, file)).exits(1).stderr, cause);
    }
    let warnings = sandbox.run(&party(&backend, "*.pdf")).exits(0).stderr;
    assert_has(&warnings, "Not attached: The document locked.pdf is encrypted");
    assert_has(
        &warnings,
        "scanned-cover.pdf are left out, since they are blank or have only pictures: 1",
    );
    assert_in_order(
        &prompt(&sandbox, "turn-1-Mary"),
        &["scanned-cover.pdf", "[Page 2]", "140 rooms"],
    );

    let interactive =
        ["--plain", "Waste", "--invite", "Mary", "--rounds", "1", "--backend", &backend];
    let outcome =
        sandbox.run_typing(&interactive, "/attach locked.pdf\n/attach deck.pptx\n").exits(0);
    assert_has(&outcome.stderr, "is encrypted");
    assert_in_order(&outcome.stdout, &["Attached: deck.pptx", "Saved "]);
}

#[test]
fn a_word_file_has_real_headings_lists_and_tables_and_all_text_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "party.md",
        "# Party Mode — Buffet & menu\n\n**Participants:** Mary\n\n## Round 1\n\n**Mary:** See ![it](http://x.test/a.png) \u{ffff}<w:p/>\n\n\
         ## Summary\n\nKeep **it**.\n\n### Decision table\n\n| Option | Cost |\n|---|---|\n| Keep | 4.0 |\n\n- One\n- Two\n\n\
         ## Action Items\n\n- [x] Mary: 1. Weigh the bins\n",
    );
    assert_has(
        &sandbox.run(&["export", "party.md", "--format", "docx"]).exits(2).stderr,
        "-o memo.docx",
    );
    for _ in 0..2 {
        sandbox.run(&["export", "party.md", "-o", "memo.DOCX"]).exits(0);
    }
    let bytes = std::fs::read(sandbox.project.join("memo.DOCX")).unwrap();
    let read_back = anydoc::to_markdown_bytes(&bytes, None).unwrap();
    assert_in_order(
        &read_back,
        &[
            "Buffet & menu",
            "# Recommendation",
            "Keep **it**.",
            "# Decision table",
            "| Keep | 4.0 |",
            "- One\n- Two",
            "# Action items",
            "| Mary | 1. Weigh the bins | Done |",
            "## Round 1",
            "See it (http://x.test/a.png)",
        ],
    );
    let mut xml = String::new();
    zip::ZipArchive::new(Cursor::new(bytes))
        .unwrap()
        .by_name("word/document.xml")
        .unwrap()
        .read_to_string(&mut xml)
        .unwrap();
    assert_has(&xml, "w:p/&gt;");
    for part in ["hyperlink", "\u{ffff}"] {
        assert_lacks(&xml, part);
    }
}
