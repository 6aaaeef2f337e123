//! The four scripts, on a cast whose replies are a function of the question.

mod records;
mod review;

use futures_util::FutureExt;

use super::story_party::{Ask, StoryParty};
use super::*;
use crate::call::{Access, Capabilities, FailureKind};
use crate::config::settings::OutputFormat;
use crate::party::{Plan, Question};
use crate::roster::{Guest, Kind, Roster};

type Reply = Result<String, Failure>;
type Replier<'a> = dyn Fn(&str, &Question) -> Reply + 'a;

const KEY: &str = "1-2-login";
const LARGE: Capabilities = Capabilities {
    window: 200_000,
    small: false,
    schema: false,
    tools: false,
    conversation: false,
};
const NARROW: Capabilities =
    Capabilities { window: 4_096, small: false, schema: false, tools: false, conversation: false };
const SMALL: Capabilities =
    Capabilities { window: 8_192, small: true, schema: false, tools: false, conversation: false };

struct Scripted<'a> {
    reply: Box<Replier<'a>>,
    asked: Vec<(String, Question)>,
    cast: Vec<Guest>,
    capabilities: Capabilities,
    format: OutputFormat,
}

impl Ask for Scripted<'_> {
    async fn ask(&mut self, title: &str, questions: &[Question]) -> Result<Vec<Reply>, Failure> {
        self.asked.extend(questions.iter().map(|question| (title.to_owned(), question.clone())));
        Ok(questions.iter().map(|question| (self.reply)(title, question)).collect())
    }
}

impl<'a> Scripted<'a> {
    fn new(capabilities: Capabilities, reply: impl Fn(&str, &Question) -> Reply + 'a) -> Self {
        Self {
            reply: Box::new(reply),
            asked: Vec::new(),
            cast: agents(&[
                ("architect", "Winston", ""),
                ("test-architect", "Murat", ""),
                ("dev", "Amelia", ""),
            ]),
            capabilities,
            format: OutputFormat::Markdown,
        }
    }

    fn play(
        &mut self,
        kind: StoryKind,
        script: impl AsyncFnOnce(StoryParty<'_, Self>) -> Result<Outcome, Failure>,
    ) -> Outcome {
        let stamp = Stamp { date: "2026-01-02".into(), id: "0a1b2c3d".into(), format: self.format };
        let (plan, capabilities) = (
            Plan { guests: self.cast.clone(), agenda: kind.agenda(), ..Plan::default() },
            self.capabilities,
        );
        let played = script(StoryParty::new(self, &plan, capabilities, &stamp)).now_or_never();
        for (_, question) in &self.asked {
            assert!(
                question.prompt.len() / 3 < capabilities.window * 3 / 4,
                "too long: {}",
                question.prompt
            );
        }
        played.unwrap().unwrap_or_else(Outcome::from)
    }

    /// All that this speaker was shown.
    fn shown_to(&self, speaker: &str) -> String {
        let questions = self.asked.iter().filter(|(_, question)| question.speaker == speaker);
        questions.map(|(_, question)| question.prompt.as_str()).collect()
    }
}

fn agents(rows: &[(&str, &str, &str)]) -> Vec<Guest> {
    let agent = |(id, name, title): &(&str, &str, &str)| {
        Guest::new(id, name, title, Kind::Agent { module: "m".into() })
    };
    rows.iter().map(agent).collect()
}

fn story(text: &str) -> Subject {
    Subject { key: KEY.into(), file: "story.md".into(), text: text.into(), ..Subject::default() }
}

fn epic(text: &str) -> Epic {
    Epic {
        id: "1".into(),
        plan: Some("Accounts.".into()),
        stories: vec![("done".into(), story(text))],
        counts: Counts { completed: 1, failed: 0 },
        files: vec!["src/login.rs".into()],
        retro_file: "retro.md".into(),
        handoff_file: Some("handoff.md".into()),
    }
}

fn outage() -> Reply {
    Err(Failure::new(FailureKind::Outage, "HTTP 503"))
}

fn plainly(title: &str, question: &Question) -> Reply {
    Ok(format!("{} on {title}.", question.speaker))
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[test]
fn default_casts_go_by_role_on_any_roster() {
    let names = |rows: &[(&str, &str, &str)], kind| {
        let cast = cast(&Roster::new(String::new(), agents(rows), vec![]), kind, &[], 4).unwrap();
        cast.into_iter().map(|guest| guest.label).collect::<Vec<_>>().join(" ")
    };
    let bmad = [
        ("bmad-tea", "Tess", "Master Test Architect"),
        ("game-dev", "Link", "Game Developer"),
        ("bmad-agent-dev", "Dee", "Senior Software Engineer"),
        ("x1", "Arlo", "System Architect"),
        ("bmad-agent-pm", "Pia", "Product Manager"),
        ("analyst", "Ann", ""),
    ];
    assert_eq!(names(&bmad, StoryKind::Kickoff), "Arlo Dee Tess");
    assert_eq!(names(&bmad, StoryKind::Review), "Arlo Tess Dee");
    assert_eq!(names(&bmad, StoryKind::Diagnose), "Arlo Dee Pia");
    assert_eq!(names(&bmad, StoryKind::Retro), "Ann Pia Arlo Dee");
    assert_eq!(names(&[("chef", "Cy", ""), ("dev", "Dee", "")], StoryKind::Review), "Cy Dee");
}

#[test]
fn a_named_cast_is_checked() {
    let roster = Roster::new(
        String::new(),
        agents(&[("a", "Ann", ""), ("b", "Bo", ""), ("c", "Cy", "")]),
        vec![],
    );
    let cast = |names: &str| cast(&roster, StoryKind::Review, &[names.into()], 2);
    assert_eq!(cast("bo, Ann,b,").unwrap().len(), 2);
    assert_has(&cast("Ann,Bo,Cy").unwrap_err().message(), "max_agents is 2");
    assert_has(&cast("Ann,Zed").unwrap_err().message(), "Zed");
}

#[test]
fn a_kickoff_gives_each_role_its_section_and_notes_who_failed() {
    let mut cast = Scripted::new(LARGE, |title, question| {
        if question.speaker == "Murat" { outage() } else { plainly(title, question) }
    });
    let outcome =
        cast.play(StoryKind::Kickoff, async |party| kickoff(party, &story("Sign in."), None).await);
    assert_eq!(outcome.signal, "KICKOFF COMPLETE: 1-2-login");
    let record = &outcome.records[0].text;
    assert_has(
        record,
        "### Implementation Strategy\n\n**Amelia:**\n\n> Amelia on Implementation Strategy.",
    );
    assert_has(record, "### Testing Approach\n\nNothing was said.");
    assert_has(record, "- **Note:** Murat failed in “Testing Approach”: HTTP 503");
    assert_has(&cast.shown_to("Gaia"), "> Winston: Winston on Risks.");
}

#[test]
fn a_party_in_which_nobody_answers_leaves_no_record() {
    let echo =
        |_: &str, question: &Question| Ok(format!("You are someone.\n\n{}", question.prompt));
    for mut cast in [Scripted::new(LARGE, |_, _| outage()), Scripted::new(LARGE, echo)] {
        for outcome in [
            cast.play(StoryKind::Kickoff, async |party| {
                kickoff(party, &story("Sign in."), None).await
            }),
            cast.play(StoryKind::Diagnose, async |party| {
                diagnose(party, &story("Sign in."), FailedIn::Dev, "Boom").await
            }),
            cast.play(StoryKind::Retro, async |party| retro(party, &epic("Sign in.")).await),
        ] {
            assert!(
                outcome.failure.is_some()
                    && outcome.records.is_empty()
                    && outcome.signal.is_empty()
            );
        }
    }
}

#[test]
fn advice_needs_a_majority_or_else_goes_to_a_person() {
    for (votes, advice) in [
        (
            ["Easy.\n**RECOMMENDATION:** retry", "Retry. It is a typo.", "RECOMMENDATION: Skip"],
            Advice::Retry,
        ),
        (["RECOMMENDATION: Skip", "It can wait.\nSkip", "No idea."], Advice::Skip),
        (
            ["RECOMMENDATION: Skip", "RECOMMENDATION: Retry", "RECOMMENDATION: Escalate"],
            Advice::Escalate,
        ),
        (["Do not skip it.", "I would never skip.", "RECOMMENDATION: Skip"], Advice::Escalate),
    ] {
        let mut cast = Scripted::new(LARGE, |title, question| match title {
            "Recommendation" => Ok(votes[review::place(question)].into()),
            _ => plainly(title, question),
        });
        let outcome = cast.play(StoryKind::Diagnose, async |party| {
            diagnose(party, &story("Sign in."), FailedIn::Review, "E0308").await
        });
        assert_eq!(outcome.signal, format!("ANALYSIS COMPLETE: 1-2-login - {advice}"));
        assert_eq!(outcome.advice, Some(advice));
        assert_has(&cast.shown_to("Murat"), "The failure in code review:\n> E0308");
    }
}

#[test]
fn a_small_model_advises_by_yes_or_no() {
    for (answer, advice) in [("yes, easily.", Advice::Retry), ("no.", Advice::Escalate)] {
        let mut cast = Scripted::new(SMALL, |_, question| {
            Ok(format!("{} {answer}", question.opening.as_ref().unwrap()))
        });
        let outcome = cast.play(StoryKind::Diagnose, async |party| {
            diagnose(party, &story("Sign in."), FailedIn::Dev, "Boom").await
        });
        assert_has(&outcome.brief, &format!("{advice}. Most of the cast chose it"));
    }
}

#[test]
fn an_epic_too_large_for_the_window_is_read_to_its_last_line() {
    let text: String =
        (0..6_000).map(|line| format!("Line {line}: {}\n", "word ".repeat(18))).collect();
    assert!(text.len() > 589_000);
    for capabilities in [LARGE, NARROW, SMALL] {
        let mut cast = Scripted::new(capabilities, |_, question| {
            Ok(if question.speaker == "Gaia" { "A note. ".repeat(100) } else { "Fine.".into() })
        });
        let outcome = cast.play(StoryKind::Retro, async |party| retro(party, &epic(&text)).await);
        let read = cast.shown_to("Gaia");
        assert!(
            read.lines()
                .filter_map(|line| line.strip_prefix("> "))
                .filter(|line| line.starts_with("Line"))
                .map(str::trim)
                .eq(text.lines().map(str::trim))
        );
        assert_has(&cast.shown_to("Amelia"), "> A note.");
        assert_has(
            &outcome.records[0].text,
            "The epic was too long for the model's window. Gaia read it in",
        );
    }
}

#[test]
fn a_part_that_cannot_be_read_stops_the_party() {
    let mut cast = Scripted::new(NARROW, |title, question| {
        if title.contains("part 2") { outage() } else { plainly(title, question) }
    });
    let outcome = cast.play(StoryKind::Retro, async |party| {
        retro(party, &epic(&"A line.\n".repeat(3_000))).await
    });
    assert_eq!((outcome.records.len(), outcome.failure.unwrap().kind), (0, FailureKind::Outage));
}

#[test]
fn a_small_model_gets_short_openings_and_never_a_colleagues_turn() {
    let mut cast = Scripted::new(SMALL, |_, question| {
        Ok(format!("{} said-by-{}. More.", question.opening.as_ref().unwrap(), question.speaker))
    });
    cast.play(StoryKind::Kickoff, async |party| kickoff(party, &story("Sign in."), None).await);
    cast.play(StoryKind::Diagnose, async |party| {
        diagnose(party, &story("Sign in."), FailedIn::Dev, "Boom").await
    });
    let outcome = cast.play(StoryKind::Retro, async |party| retro(party, &epic("Sign in.")).await);
    assert!(cast.asked.iter().all(|(_, question)| !question.hears && question.length.is_some()));
    assert!(!cast.shown_to("Amelia").contains("said-by-Winston"));
    assert_has(&outcome.records[0].text, "- [ ] Murat: In the next epic, I will said-by-Murat.\n");
    assert_has(&outcome.records[0].text, "A small model spoke here");
}
