//! The dashboard in a real pseudo-terminal.

use super::*;
use crate::pty::Pty;

#[test]
fn a_question_is_answered_on_the_screen_and_the_run_goes_on() {
    let team = Team::new(decisions::NEVER_GOOD);
    let mut terminal = Pty::start(&team.sandbox, &team.args(&["--max-retries", "0"]));
    terminal.sees("What now for 1-1-sign-in?").sees("Any badge opens the door").send("q").exits(3);
    let mut terminal = Pty::start(&team.sandbox, &team.args(&[]));
    terminal.sees("What now for 1-1-sign-in?").sees("Any badge opens the door").send("1").exits(0);
    terminal.sees("2 completed, 0 failed, 1 skipped");
}

#[test]
fn a_worker_s_words_are_shown_as_they_come_and_leaving_asks_first() {
    let team = Team::new(
        r#"[ $task = dev-story ] && { printf 'Reading the \033[2Jbadge code'; exec sleep 600; }"#,
    );
    let mut terminal = Pty::start(&team.sandbox, &team.args(&[]));
    terminal.sees("Reading the badge code").sees("▸ dev-story 1-1-sign-in");
    terminal.send("q").sees("End the running task and leave?").send("y").exits(130);
}
