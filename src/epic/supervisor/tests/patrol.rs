use super::world::*;
use crate::epic::supervisor::*;

/// A run with the dev worker busy on the first story.
fn developing() -> (World, Assignment) {
    let mut world = World::new(TWO_EPICS);
    world.start();
    world.run(|held| (held.key.kind != Kind::DevStory).then(done));
    let held = world.supervisor.assignment().unwrap();
    (world, held)
}

/// The run with its journal cut just before the first event of a kind, and started again.
fn cut_before(is_it: fn(&Event) -> bool) -> World {
    let mut world = World::new(TWO_EPICS);
    world.start();
    world.run_with(&[]);
    let mut cut = World::new(TWO_EPICS);
    cut.journal = world.journal.into_iter().take_while(|event| !is_it(event)).collect();
    cut.start();
    assert_eq!(cut.run_with(&[]), Step::Over);
    cut
}

#[test]
fn a_patrol_that_finds_nothing_says_nothing_and_leaves_a_worker_s_changes() {
    let (mut world, held) = developing();
    world.now += 15 * MINUTE;
    world.tell(Input::Clock { dirty: true });
    assert_eq!(
        world.journal.last(),
        Some(&Event::Patrolled { time: world.now, repairs: Vec::new() })
    );
    assert_eq!(world.supervisor.assignment(), Some(held));
}

#[test]
fn a_task_past_its_time_out_is_ended_and_its_late_result_ignored() {
    let (mut world, held) = developing();
    world.now += 30 * MINUTE;
    world.tell(world.clock());
    assert_eq!(world.repairs(), ["dev-story 1-1-a is past its time-out; ending it"]);
    let again = world.supervisor.assignment().unwrap();
    assert!(again.key == held.key && again.ticket != held.ticket);
    let late = Input::Finished { ticket: held.ticket, finish: done().into() };
    assert_eq!(world.supervisor.decide(late, world.now), []);
}

#[test]
fn tests_that_hang_go_back_to_the_dev_worker() {
    let (mut world, _) = developing();
    world.run(|held| (held.key.kind != Kind::Check).then(done));
    world.now += 30 * MINUTE;
    world.tell(world.clock());
    assert_eq!(world.supervisor.job().unwrap().findings, ["The tests did not end within 30 min."]);
}

#[test]
fn after_a_crash_the_work_is_committed_and_the_task_assigned() {
    let (mut world, _) = developing();
    world.start();
    assert_eq!(
        world.repairs(),
        [
            "dev-story 1-1-a has no worker; assigning it",
            "a task left uncommitted changes; committing them"
        ]
    );
    world.run_with(&[]);
    assert_eq!(world.subjects()[0], "chore(wip): keep what an interrupted task left");
}

#[test]
fn no_commit_stops_the_patrol_s_commits_too() {
    let (mut world, _) = developing();
    world.policy.commit = false;
    world.start();
    assert_eq!(world.run_with(&[]), Step::Over);
    assert!(world.commits.is_empty());
}

#[test]
fn a_blocked_task_whose_predecessor_is_complete_is_made_ready() {
    let world = cut_before(|event| matches!(event, Event::Readied { task: 2 }));
    assert_eq!(world.repairs(), ["dev-story 1-1-a waits for nothing; making it ready"]);
}

#[test]
fn with_nothing_active_the_next_task_is_readied() {
    let world = cut_before(|event| matches!(event, Event::Added { .. }));
    assert_eq!(world.repairs(), ["nothing is active though work is open; readying the next task"]);
}

#[test]
fn of_two_tasks_with_one_key_the_younger_is_cancelled_or_reported() {
    for patrolled in [true, false] {
        let (mut world, held) = developing();
        world.record(&[
            Event::Added { task: 99, key: held.key, after: None },
            Event::Readied { task: 99 },
        ]);
        if patrolled {
            world.now += 15 * MINUTE;
            world.tell(world.clock());
            assert_eq!(world.repairs(), ["dev-story 1-1-a is there twice; cancelling the younger"]);
        }
        world.run_with(&[("check 1-1-a", setback(Setback::Fault))]);
        let reported = |event: &Event| matches!(event, Event::Finished { finish, .. } if finish.outcome == Outcome::Duplicate);
        assert_eq!(world.journal.iter().any(reported), !patrolled);
        assert_eq!(world.times("dev-story 1-1-a"), 1);
    }
}
