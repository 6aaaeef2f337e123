use super::world::*;
use crate::epic::Status;
use crate::epic::supervisor::event::Cause;
use crate::epic::supervisor::*;

const REVIEW: &str = "code-review 1-1-a";
const DEV: &str = "dev-story 1-1-a";

fn started() -> World {
    let mut world = World::new(TWO_EPICS);
    world.start();
    world
}

#[track_caller]
fn question(step: Step) -> Question {
    match step {
        Step::Ask(question) => question,
        other => panic!("{other:?} is no question"),
    }
}

fn at_the_limit() -> World {
    let mut world = started();
    assert_eq!(question(world.run_with(&vec![(REVIEW, rework()); 4])).cause, Cause::RetryLimit);
    world
}

fn answer(world: &mut World, choice: Choice) -> Step {
    world.tell(Input::Answer { choice, note: None });
    world.start();
    world.run_with(&[])
}

#[test]
fn two_epics_go_in_order_from_backlog_to_retrospective() {
    let mut world = started();
    assert_eq!(world.run_with(&[]), Step::Over);
    assert_eq!(
        world.worked[4..11].join(", "),
        "create-story 1-2-b, dev-story 1-2-b, check 1-2-b, code-review 1-2-b, uat epic-1, retrospective epic-1, create-story 2-1-c"
    );
    let moves = world.statuses.iter().filter(|(key, _)| key == "1-1-a");
    assert_eq!(
        moves.map(|(_, status)| status.to_string()).collect::<Vec<_>>(),
        ["ready-for-dev", "in-progress", "review", "done"]
    );
    assert_eq!(world.board, TWO_EPICS.replace("backlog", "done").replace("optional", "done"));
    assert_eq!(world.subjects()[1..3], ["feat: complete story 1-2-b", "docs: close epic 1"]);
    assert_eq!(
        world.reports(),
        [
            "Starting: 2 epics and 3 stories to go, from epics.md. Roughly 1 h 20 min, at 20 min a story.",
            "Approved 1-1-a.",
            "Approved 1-2-b.",
            "Epic 1 finished in 0 s: 2 completed, 0 failed, 0 skipped, 0 retries.",
            "Approved 2-1-c.",
            "Epic 2 finished in 0 s: 1 completed, 0 failed, 0 skipped, 0 retries.",
            "Run finished after 0 s: 3 completed, 0 failed, 0 skipped, 0 retries."
        ]
    );
    assert!(world.repairs().is_empty() && world.plan().unwrap().epics.is_empty());
}

#[test]
fn approval_on_the_third_retry_is_success() {
    let mut world = started();
    assert_eq!(world.run_with(&vec![(REVIEW, rework()); 3]), Step::Over);
    assert_eq!((world.times(DEV), world.times(REVIEW), world.status("1.1")), (4, 4, Status::Done));
    assert!(world.reports().contains(&"Approved 1-1-a after 3 retries.".to_owned()));
}

#[test]
fn an_outage_or_a_time_out_uses_no_retry() {
    let mut world = World::new(TWO_EPICS);
    world.policy.max_retries = 0;
    world.start();
    let mut troubles = vec![(DEV, setback(Setback::Outage)); 8];
    troubles.extend([(REVIEW, setback(Setback::Timeout)), (REVIEW, setback(Setback::Outage))]);
    assert_eq!(world.run_with(&troubles), Step::Over);
    assert_eq!((world.times(DEV), world.times(REVIEW)), (9, 3));
    assert_eq!(world.supervisor.tally(None), Tally { completed: 3, ..Tally::default() });
}

#[test]
fn an_hour_without_progress_is_escalated_and_the_next_sitting_tries_again() {
    let mut world = started();
    let began = world.now;
    let asked = question(world.run(|_| Some(setback(Setback::Outage))));
    assert_eq!(asked.cause, Cause::NoProgress);
    assert!((60..=65).contains(&((world.now - began) / MINUTE)));
    world.start();
    assert_eq!(world.run_with(&[]), Step::Over);
}

#[test]
fn a_missing_back_end_is_escalated_before_anything_changes() {
    let mut world = World::new(TWO_EPICS);
    world.missing = Some("claude is not installed".to_owned());
    world.start();
    assert_eq!(question(world.run_with(&[])).findings, ["claude is not installed"]);
    assert_eq!((world.board.as_str(), world.worked.len()), (TWO_EPICS, 0));
    world.missing = None;
    world.start();
    assert_eq!(
        question(world.run_with(&[(REVIEW, setback(Setback::Missing))])).cause,
        Cause::MissingBackend
    );
    world.start();
    assert_eq!((world.run_with(&[]), world.times(DEV)), (Step::Over, 1));
}

#[test]
fn a_blocked_worker_is_escalated_with_the_failure_party_s_advice() {
    let mut world = World::new(TWO_EPICS);
    world.policy.parties.failure = true;
    world.start();
    let step = world.run_with(&[
        (DEV, Outcome::Blocked("no schema".into())),
        ("diagnose 1-1-a", Outcome::Done("Skip".into())),
    ]);
    assert_eq!(
        question(step).to_string(),
        "dev-story 1-1-a is blocked.\n  - no schema\n  The failure party advises: Skip"
    );
    world.start();
    assert_eq!(question(world.run_with(&[])).cause, Cause::Blocked);
}

#[test]
fn a_reviewer_with_no_result_never_approves_and_costs_no_retry() {
    let mut world = started();
    let asked = question(world.run_with(&vec![(REVIEW, setback(Setback::Fault)); 5]));
    assert_eq!(asked.headline, "code-review 1-1-a gave no result in 5 tries.");
    assert_eq!((world.times(DEV), world.status("1.1")), (1, Status::Review));
}

#[test]
fn skip_blocks_the_story_keeps_its_work_and_leaves_the_epic_open() {
    let mut world = at_the_limit();
    assert_eq!(answer(&mut world, Choice::Skip), Step::Over);
    assert_eq!((world.status("1.1"), world.status("1.2")), (Status::Blocked, Status::Done));
    assert_eq!(world.subjects()[0], "chore(wip): keep the work on blocked story 1-1-a");
    assert!(world.board.contains("epic-1: in-progress") && world.board.contains("epic-2: done"));
}

#[test]
fn rewrite_starts_the_story_again_with_all_its_retries() {
    let mut world = at_the_limit();
    world.tell(Input::Answer { choice: Choice::Rewrite, note: None });
    world.start();
    assert_eq!(world.run_with(&vec![(REVIEW, rework()); 3]), Step::Over);
    assert_eq!((world.times("create-story 1-1-a"), world.times(DEV)), (2, 8));
}

#[test]
fn abort_epic_leaves_its_stories_and_still_looks_back_before_the_next() {
    let mut world = at_the_limit();
    let before = world.worked.len();
    assert_eq!(answer(&mut world, Choice::AbortEpic), Step::Over);
    assert_eq!(world.worked[before..before + 2], ["retrospective epic-1", "create-story 2-1-c"]);
    assert_eq!((world.status("1.2"), world.supervisor.tally(None).skipped), (Status::Backlog, 2));
}

#[test]
fn stop_ends_the_run_with_the_work_committed() {
    let mut world = at_the_limit();
    let before = world.worked.len();
    assert_eq!(answer(&mut world, Choice::Stop), Step::Over);
    assert_eq!(
        (world.worked.len(), world.uncommitted, world.status("1.1")),
        (before, 0, Status::Review)
    );
}

#[test]
fn a_story_that_the_team_finished_by_hand_stays_done() {
    let mut world = at_the_limit();
    world.set("1-1-a", Status::Done);
    assert_eq!(answer(&mut world, Choice::Skip), Step::Over);
    assert_eq!(world.status("1.1"), Status::Done);
}

#[test]
fn continue_counts_a_failure_and_goes_on_even_without_a_retrospective() {
    let mut world = World::new(TWO_EPICS);
    world.policy.on_failure = OnFailure::Continue;
    world.start();
    let blocked = Outcome::Blocked("no".into());
    assert_eq!(
        world.run_with(&[(DEV, blocked.clone()), ("retrospective epic-1", blocked)]),
        Step::Over
    );
    assert_eq!((world.status("1.1"), world.supervisor.tally(None).failed), (Status::Blocked, 1));
    assert!(world.has_retrospective("1") && world.board.contains("epic-1-retrospective: optional"));
}

#[test]
fn only_the_review_party_blocks() {
    let mut world = World::new(TWO_EPICS);
    world.policy.parties = Parties { kickoff: true, review: true, failure: true, retro: true };
    world.start();
    let down = setback(Setback::Outage);
    assert_eq!(
        world.run_with(&[("kickoff 1-1-a", down.clone()), ("retro epic-1", down)]),
        Step::Over
    );
    let counts = ["kickoff 1-1-a", "retrospective epic-1", "retro epic-2", "retrospective epic-2"];
    assert_eq!(counts.map(|task| world.times(task)), [1, 1, 1, 0]);
}

#[test]
fn a_story_found_in_review_goes_to_review() {
    let mut world = World::new(&TWO_EPICS.replace("a: backlog", "a: review"));
    world.story_files.push("1-1-a".to_owned());
    world.start();
    world.run_with(&[]);
    assert_eq!(world.worked[..2], ["check 1-1-a", REVIEW]);
}

fn planned(world: &World) -> Vec<String> {
    world.plan().unwrap().stories().map(|story| story.key.clone()).collect()
}

#[test]
fn start_from_matches_one_story_and_leaves_earlier_ones() {
    let mut world = World::new(
        "development_status:\n epic-11: backlog\n 11-1-x: backlog\n epic-1: backlog\n 1-10-y: backlog\n 1-1-z: backlog\n 1-2-w: backlog\n",
    );
    world.request.start_from = Some("1-1".to_owned());
    assert_eq!(planned(&world), ["1-1-z", "1-2-w"]);
    world.request.epic = Some("11".to_owned());
    assert_eq!(world.plan().unwrap_err().message(), "1-1-z is not in epic 11");
}

#[test]
fn skip_done_believes_the_story_s_file() {
    let mut world = World::new(TWO_EPICS);
    world.story_files.push("1-1-a".to_owned());
    assert_eq!(planned(&world).len(), 3);
    world.request.skip_done = true;
    assert_eq!(planned(&world), ["1-2-b", "2-1-c"]);
}

#[test]
fn an_unknown_status_is_never_run_and_never_counts_as_done() {
    let mut world = World::new(&TWO_EPICS.replace("b: backlog", "b: done-ish"));
    world.start();
    assert_eq!(world.run_with(&[]), Step::Over);
    assert!(world.worked.iter().all(|task| !task.ends_with("1-2-b")));
    assert!(world.board.contains("1-2-b: done-ish") && world.board.contains("epic-1: in-progress"));
    assert_eq!(world.supervisor.tally(None).completed, 2);
    assert!(world.plan().unwrap().epics.is_empty());
}

#[test]
fn an_epic_whose_stories_are_done_is_only_closed() {
    let board = TWO_EPICS
        .replace("a: backlog", "a: done")
        .replace("b: backlog", "b: done")
        .replace("c: backlog", "c: done");
    let mut world = World::new(&board.replacen("optional", "done", 1));
    world.start();
    assert_eq!(world.run_with(&[]), Step::Over);
    assert_eq!(world.worked, ["uat epic-2", "retrospective epic-2"]);
    assert!(world.board.contains("epic-1: done"));
}
