use super::harness::Harness;
use crate::backend::Progress;
use crate::call::Usage;
use crate::epic::runner::RunUpdate;
use crate::epic::supervisor::*;
use crate::epic::{Board, Status};
use crate::error::Result;
use crate::tui::screens::dashboard::Dashboard;

const BOARD: &str = "development_status:
  epic-1: in-progress
  1-1-sign-in: done
  1-2-sign-out: in-progress
  1-3-audit-log: moved
  1-4-a-story-with-a-very-long-name: backlog
  epic-2: backlog
  2-1-day-view: backlog
";

struct AllWritten;

impl Found for AllWritten {
    fn depends_on(&self, _: &str) -> crate::error::Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn story(&self, _: &str) -> Result<Option<StoryFile>> {
        Ok(Some(StoryFile {
            approved_but_for: None,
            status: Status::Other,
            is_skipped: false,
            is_written: true,
        }))
    }

    fn has_retrospective(&self, _: &str) -> bool {
        false
    }
}

/// A run with one retry allowed, whose review has said `needs-rework` this often.
fn after_reworks(reworks: u32) -> Harness<Dashboard> {
    let board = Board::parse(BOARD).unwrap();
    let start = Start {
        policy: Policy {
            max_retries: 1,
            task_timeout: 60 * MINUTE,
            patrol_interval: 60 * MINUTE,
            review: true,
            ..Policy::default()
        },
        plan: Plan::of(&board, &RunRequest::default(), &AllWritten).unwrap(),
        layout: "docs/epics.md".to_owned(),
        ..Start::default()
    };
    let (mut dashboard, mut supervisor) =
        (Dashboard::new("front-desk".to_owned(), 0), Supervisor::default());
    dashboard.update(RunUpdate::Board(board));
    let mut input = Input::Start { start: Box::new(start), dirty: false };
    loop {
        for event in supervisor.decide(input, dashboard.now) {
            supervisor
                .remarks(&event)
                .into_iter()
                .for_each(|remark| dashboard.update(RunUpdate::Remark(remark)));
            supervisor.apply(&event);
        }
        input = match supervisor.next() {
            Step::Effect(effect, _) => Input::Did { effect, made: None },
            Step::Work { assignment, .. } if assignment.key.retry < reworks => {
                let outcome = match assignment.key.kind {
                    Kind::CodeReview => Outcome::Rework(vec![
                        "HIGH: <b>A session</b> outlives its *shift* — End it".to_owned(),
                    ]),
                    _ => Outcome::Done(String::new()),
                };
                dashboard.now += 2 * MINUTE;
                let usage = Usage { input: 4100, cost: Some(0.07), ..Usage::default() };
                Input::Finished {
                    ticket: assignment.ticket,
                    finish: Finish { usage, ..outcome.into() },
                }
            }
            _ => break,
        };
    }
    dashboard.update(RunUpdate::State(Box::new(supervisor)));
    Harness::new(dashboard)
}

#[test]
fn a_run_shows_its_board_its_worker_and_what_it_has_used() {
    let mut harness = after_reworks(1);
    harness.screen.now += 40 * SECOND;
    harness.screen.update(RunUpdate::Speaker("Dev".to_owned()));
    for progress in [
        Progress::Text("Half a thought".to_owned()),
        Progress::Withdrawn,
        Progress::Text("The session needs ".to_owned()),
        Progress::Text("an `expires_at`.".to_owned()),
        Progress::Status("Editing src/session.rs".to_owned()),
    ] {
        harness.screen.update(RunUpdate::Progress(progress));
    }
    insta::assert_snapshot!(harness.picture());
    harness.survives_any_size();
    assert_eq!(harness.press("1 y q n y"), None);
    assert_eq!(harness.press("q y"), Some(None));
}

#[test]
fn a_question_shows_its_findings_as_written_and_the_five_choices() {
    let mut harness = after_reworks(2);
    insta::assert_snapshot!(harness.picture());
    harness.survives_any_size();
    assert_eq!(harness.press("2"), Some(Some(Choice::Rewrite)));
}
