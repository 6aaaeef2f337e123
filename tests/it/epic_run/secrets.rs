//! No commit, prompt or report of a run holds a secret or build output.

use super::*;
use crate::sandbox::{assert_has, assert_lacks};

const TOKEN: &str = "tok_FAKE4f9a2c7e1b";

fn run_with_token(team: &Team, flags: &[&str]) -> Outcome {
    Outcome::of(team.sandbox.command(&team.args(flags)).env("PAYMENTS_TOKEN", TOKEN))
}

#[test]
fn secret_files_stay_on_disk_and_are_named() {
    let team = Team::new(
        r"[ $task = dev-story ] && { mkdir -p api; echo A=FAKEone > api/.env.local; echo A= > .env.example; git add api
          printf -- '-----BEGIN EC PRIVATE KEY-----\nFAKEtwo\n' > deploy.pem; }",
    );
    team.sandbox.write(".env", "B=FAKEthree\n");
    let ran = team.run(&["1"]).exits(0);
    assert_has(
        &ran.stdout,
        "Left on disk and not committed, as secrets: api/.env.local, .env, deploy.pem",
    );
    assert_lacks(&(team.history() + &team.prompts()), "FAKE");
    assert_has(&team.history(), ".env.example");
    assert_eq!(team.sandbox.read("api/.env.local"), "A=FAKEone\n");
}

#[test]
fn source_that_holds_a_secret_goes_back_and_no_commit_has_it() {
    for choice in ["skip", "stop"] {
        let team = Team::new("[ $task = dev-story ] && echo \"pay('$PAYMENTS_TOKEN')\" > pay.js");
        let ran = run_with_token(&team, &["1", "--max-retries", "1"]).exits(3);
        assert_has(
            &team.prompt("dev-story 1-1-sign-in 2"),
            "pay.js holds the value of PAYMENTS_TOKEN",
        );
        team.resolve(choice);
        assert_has(&run_with_token(&team, &[]).stderr, "Left uncommitted, as secrets");
        assert_has(&team.history(), "attempt 2");
        assert_lacks(&(team.history() + &team.prompts() + &ran.stdout), TOKEN);
    }
}

#[test]
fn a_secret_in_the_storys_own_file_goes_back_too() {
    let team = Team::new(
        "[ $task = dev-story ] && echo \"Tried with $PAYMENTS_TOKEN\" >> $GAIA_PARTY_STORY_FILE",
    );
    let ran =
        run_with_token(&team, &["1", "--max-retries", "0", "--on-failure", "continue"]).exits(1);
    assert_has(&ran.stdout, "1-1-sign-in.md holds the value of PAYMENTS_TOKEN");
    assert_lacks(&(team.history() + &team.prompts()), TOKEN);
}

#[test]
fn test_output_is_masked() {
    let team = Team::new("");
    team.sandbox.write(".env", "MAIL_PASSWORD=FAKEmail99\n");
    let tests = "cat .env; echo $PAYMENTS_TOKEN amqp://app:FAKEqueue@mq; false";
    let ran = run_with_token(&team, &["--max-retries", "1", "--test-command", tests]).exits(3);
    assert_has(&ran.stdout, "[key] amqp://app:[key]@mq");
    assert_lacks(&(ran.stdout + &team.prompts() + &team.sandbox.read(team.journal())), "FAKE");
    assert_has(&team.run(&[]).exits(1).stderr, "Give --test-command again.");
}

#[test]
fn build_output_goes_back_to_be_ignored_and_an_asset_gets_through() {
    let team = Team::new(
        r#"[ "$this" = "dev-story 1-1-sign-in" ] && { mkdir -p out; seq 300000 > out/app.js; head -c 2000000 /dev/urandom > hero.png; [ $times = 2 ] && echo out/ > .gitignore; }"#,
    );
    team.run(&["1"]).exits(0);
    assert_has(&team.prompt("dev-story 1-1-sign-in 2"), "out/ is build output");
    assert_eq!(team.times("code-review 1-1-sign-in"), 1);
    assert_eq!(team.git(&["ls-files", "out", "hero.png"]), "hero.png\n");
}

#[test]
fn an_allowed_command_is_journalled_without_its_password() {
    let team = Team::new("[ $task = dev-story ] && say No. 'blocked - the database is down'");
    team.run(&["--allow-command", "psql postgres://app:FAKEpassword@db"]).exits(3);
    assert_lacks(&team.sandbox.read(team.journal()), "FAKE");
    assert_has(&team.run(&[]).exits(1).stderr, "Give --allow-command again.");
}

#[test]
fn what_lies_beside_the_project_in_a_monorepo_is_not_sent_back() {
    let team = Team::new("");
    fs::create_dir(team.sandbox.project.join("app")).unwrap();
    team.git(&["mv", "_bmad-output", "app"]);
    team.commit();
    team.sandbox.write("web/dist/app.js", "x\n".repeat(600_000));
    team.sandbox.write("tools/x/README.md", "A clone.\n");
    team.git(&["init", "--quiet", "tools/x"]);
    team.run(&["1", "-C", "app"]).exits(0);
    assert_eq!(team.times("dev-story 1-1-sign-in"), 1);
    assert_eq!(team.git(&["ls-files", "web", "tools"]), "");
}
