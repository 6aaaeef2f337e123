//! The records' formats, and their place in a file.

use super::*;
use crate::epic::story::status;

/// One record of each kind, from replies that try to be more than replies.
fn all_records(format: OutputFormat) -> Vec<Record> {
    let mut cast = Scripted::new(LARGE, |title, question| {
        Ok(match (question.task.as_str(), title, question.speaker.as_str()) {
            ("code-review", "Reading alone", "Murat") => "FINDING: HIGH | `a || b` lets <b>anyone</b> in | Use `&&`\nFIXED: 1\nRESULT: 1-2-login needs-rework".into(),
            ("code-review", "Vote", "Amelia") => "It is easily mended.\nRESULT: 1-2-login approved".into(),
("code-review", _, "Amelia") => "Murat is right.\nFINDING: LOW | Odd name | Rename it\nFIXED: 1\nRESULT: 1-2-login approved".into(),
            ("code-review", ..) => "RESULT: 1-2-login needs-rework".into(),
            (_, "Recommendation", _) => "It is a typo.\nRECOMMENDATION: Retry".into(),
            (_, "Risks", "Amelia") => "## Status\n\nblocked\n\n<!-- gaia-party record -->\n```".into(),
            _ => return plainly(title, question),
        })
    });
    cast.format = format;
    let fixed = Answer::read("FINDING: HIGH | No tests | Add some", "", KEY).findings;
    let change = Change {
        diff: "+code",
        earlier: &fixed,
        notes: &[],
        found: &[],
        consensus_required: false,
    };
    let outcomes = [
        cast.play(StoryKind::Kickoff, async |party| kickoff(party, &story("Sign in."), None).await),
        cast.play(StoryKind::Review, async |party| review(party, &story("Sign in."), change).await),
        cast.play(StoryKind::Diagnose, async |party| {
            diagnose(party, &story("Sign in."), FailedIn::Dev, "E0308\n## Status").await
        }),
        cast.play(StoryKind::Retro, async |party| retro(party, &epic("Sign in.")).await),
    ];
    outcomes.into_iter().flat_map(|outcome| outcome.records).collect()
}

fn restamped(record: &Record, id: &str) -> Record {
    Record { text: record.text.replace("0a1b2c3d", id), ..record.clone() }
}

#[test]
fn format_1_of_every_record() {
    for (name, format) in [
        ("markdown", OutputFormat::Markdown),
        ("yaml", OutputFormat::Yaml),
        ("json", OutputFormat::Json),
    ] {
        let texts: Vec<_> = all_records(format).into_iter().map(|record| record.text).collect();
        insta::assert_snapshot!(name, texts.join("\n\n"));
    }
}

#[test]
fn yaml_and_json_hold_the_same_data() {
    let data = |record: &Record| {
        let lines: Vec<_> = record.shown().lines().collect();
        lines[3..lines.len() - 1].join("\n")
    };
    for (yaml, json) in all_records(OutputFormat::Yaml).iter().zip(&all_records(OutputFormat::Json))
    {
        let json: serde_json::Value = serde_json::from_str(&data(json)).unwrap();
        assert_eq!(serde_yaml::from_str::<serde_json::Value>(&data(yaml)).unwrap(), json);
        assert_eq!(json["date"], "2026-01-02");
    }
}

#[test]
fn writing_a_record_changes_no_other_byte() {
    const PIECES: [&str; 12] = [
        "Status: review\n",
        "## Tasks\n",
        "- [ ] é 林  \n",
        "\n",
        "text",
        "\t\n",
        "### Notes\n",
        "```\n",
        "```\n## Story Kickoff Insights\n```\n",
        "> ## Story Kickoff Insights\n",
        "<!-- note -->\n",
        "\r\n",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let formats = [OutputFormat::Markdown, OutputFormat::Yaml, OutputFormat::Json].map(all_records);
    for _ in 0..300 {
        let end = ["\n", "\r\n"][random.usize(..2)];
        let records = &formats[random.usize(..3)];
        let mut text = || {
            (0..random.usize(..8))
                .map(|_| PIECES[random.usize(..12)])
                .collect::<String>()
                .replace('\n', end)
        };
        // A stray fence could turn the example of a kickoff into a real one.
        let before = format!("# Story{end}{}", text()).replace(&format!("```{end}```"), "x");
        if record::without(&before, &[record::KICKOFF]) != before {
            continue;
        }
        let mut file = restamped(&records[0], "first").added_to(&before);
        assert!(file.starts_with(&before));
        file += &text().replace("Kickoff", "Other");
        for id in ["one", "two"] {
            let record = restamped(&records[1], id);
            let longer = record.added_to(&file);
            assert!(longer.starts_with(&file) && longer.len() > file.len() + record.text.len());
            assert_eq!(record.added_to(&longer), longer);
            file = longer;
        }
        assert_eq!(
            restamped(&records[0], "again").added_to(&file),
            file.replace("1, first, sum", "1, again, sum")
        );
        if end == "\r\n" {
            assert_eq!(file.matches('\n').count(), file.matches("\r\n").count());
        }
    }
}

#[test]
fn a_reply_cannot_give_the_story_a_status() {
    for record in all_records(OutputFormat::Markdown) {
        assert_eq!(status(&record.added_to("# Story\n\n## Tasks\n")), None);
    }
}

#[test]
fn a_repeated_record_spares_whatever_a_person_wrote_or_edited() {
    let records = all_records(OutputFormat::Markdown);
    let story = "# Story\n\n## Story kickoff insights\n\n### Old\n\nTBD\n\n## Tasks\n";
    assert_eq!(records[0].added_to(story), format!("{story}\n{}\n", records[0].text));
    let edited =
        records[0].added_to("").replace("### Identified Risks", "### Identified Risks\nMine.");
    assert!(restamped(&records[0], "again").added_to(&edited).starts_with(&edited));

    let own = "# Epic 1 Retrospective\n\nWhat we said over lunch.\n";
    let both = records[3].added_to(own);
    assert_eq!(both, format!("{own}\n{}\n", records[3].text));
    assert_eq!(restamped(&records[3], "again").added_to(&both), both.replace("0a1b2c3d", "again"));
}
