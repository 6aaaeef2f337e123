//! The manual pages and the completions.

use std::process::Command;

use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks};

#[test]
fn every_command_has_a_manual_page_with_its_flags_and_examples() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run(&["man", "man1"]).exits(0);
    assert_has(&sandbox.read(printed.last_line()), "gaia\\-party\\-run(1)");
    let page = sandbox.read("man1/gaia-party-epic-status.1");
    for part in ["\\-\\-status\\-file", "\\-\\-project", ".SH EXAMPLES"] {
        assert_has(&page, part);
    }
    assert_lacks(&sandbox.files().concat(), "__");
    assert_has(&sandbox.run(&["man", "man1/gaia-party.1"]).exits(1).stderr, "Name a folder");
}

#[test]
fn completions_offer_our_commands_and_none_of_the_hidden_ones() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Sandbox::new().run(&["completions", shell]).exits(0).stdout;
        assert_has(&script, "status-file");
        assert_lacks(&script, "__reap");
        // Where zsh would look for the subcommand, were the topic among its arguments.
        assert_lacks(&script, "$line[2]");
    }
}

#[test]
fn bash_completes_the_flags_of_a_subcommand() {
    let sandbox = Sandbox::new();
    let script = sandbox.run(&["completions", "bash"]).stdout
        + r#"COMP_WORDS=(gaia-party epic run --dry) COMP_CWORD=3
        _gaia__party gaia-party --dry run
        echo "${COMPREPLY[*]}""#;
    let mut bash = Command::new("bash");
    bash.env_clear().envs(sandbox.environment());
    let completed = Outcome::of(bash.arg(sandbox.write("try.sh", script)));
    assert_eq!(completed.exits(0).stdout, "--dry-run\n");
}
