//! Each limit of `docs/limits.md`, passed while memory and processor time are capped.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::mock::{Answer, Mock};
use crate::review::repository;
use crate::sandbox::{Outcome, Sandbox, assert_has};
use crate::scripted::{journals, speakers};
use crate::story_parties::{BOARD, STORY, project};

const MANIFEST: &str = "knowledge/agent-manifest.csv";
const GUEST: &str = "custom/stakeholders/ana.md";
const SETTINGS: &str = "custom/party.yaml";
const ROOM: &str = "custom/rooms/big.yaml";

/// Each process gets 256 MiB and 10 seconds, which an unoptimised build has to live within too.
fn capped(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.command(args);
    // SAFETY: between fork and exec the closure makes only async-signal-safe system calls.
    unsafe {
        command.pre_exec(|| {
            for (resource, most) in [(libc::RLIMIT_DATA, 256 << 20), (libc::RLIMIT_CPU, 10)] {
                let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
                if libc::setrlimit(resource, &limit) != 0 {
                    return Err(std::io::Error::last_os_error());
                }
            }
            Ok(())
        });
    }
    command
}

#[track_caller]
fn assert_says(command: &mut Command, code: i32, words: &str) {
    let outcome = Outcome::of(command).exits(code);
    assert_has(&(outcome.stderr + &outcome.stdout), words);
}

/// Makes a file 8 GiB long, which takes no room on the disk.
fn inflate(path: &Path) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(8 << 30).unwrap();
}

fn many(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn a_file_of_any_kind_is_refused_past_its_size() {
    const PARTY: &str = "run Lunch --invite Ana --rounds 1";
    for (file, typed, code, limit) in [
        (MANIFEST, "roster", 1, "4 MiB"),
        ("_bmad/config.toml", "roster", 1, "4 MiB"),
        (GUEST, PARTY, 0, "1 MiB"),
        (SETTINGS, "settings", 1, "256 KiB"),
        (ROOM, "room show big", 1, "256 KiB"),
        ("a.md", "run Lunch --invite Ana --context a.md", 1, "4 MiB"),
        ("a.md", "export a.md", 1, "32 MiB"),
        ("a.pdf", "run Lunch --invite Ana --context a.pdf", 1, "64 MiB"),
        ("a.xlsx", "stakeholder import a.xlsx", 1, "64 MiB"),
        ("a.csv", "stakeholder import a.csv", 1, "4 MiB"),
        ("a.md", "kickoff a.md", 1, "8 MiB"),
        ("a.log", "diagnose 1-2 --message-file a.log", 1, "8 MiB"),
        (BOARD, "epic status", 1, "32 MiB"),
        ("docs/epics.md", "retro 1", 1, "16 MiB"),
    ] {
        let sandbox = project();
        let start = "---\nname: Ana\nrole: Chef\n---\n";
        sandbox.write(GUEST, start);
        inflate(&sandbox.write(file, start));
        let mut command = capped(&sandbox, &["--backend", &speakers(&sandbox, "")]);
        let words = format!("{file} is over the limit of {limit}");
        assert_says(command.args(typed.split(' ')), code, &words);
    }
}

#[test]
fn an_agents_file_and_a_journal_are_too() {
    let sandbox = Sandbox::from_fixture("hotel");
    inflate(&sandbox.project.join("knowledge/agents/architect.md"));
    let words = "architect.md is over the limit of 1 MiB";
    assert_says(&mut capped(&sandbox, &["roster"]), 0, words);

    let sandbox = Sandbox::new();
    let backend = speakers(&sandbox, "");
    let party = ["run", "Lunch", "--invite", "Mary", "--backend", &backend];
    sandbox.run(&party).exits(0);
    inflate(&journals(&sandbox)[0]);
    let words = "over the limit of 256 MiB";
    assert_says(&mut capped(&sandbox, &["resume"]), 1, words);
}

#[test]
fn yaml_that_multiplies_or_nests_is_refused_wherever_it_stands() {
    let level = |n| format!("a{0}: &a{0} [{1}]\n", n + 1, format!("*a{n}, ").repeat(9));
    for (yaml, words) in [
        (format!("a0: &a0 [x, x]\n{}", many(40, level)), "limit"),
        ("a: &a [*a]\n".to_owned(), "limit"),
        (
            format!("a: &a {}\nb: [{}]\n", "x".repeat(5_000), "*a,".repeat(3_000)),
            "over the limit of 1 MiB",
        ),
        (format!("a: [{}]\n", "b,".repeat(6_000)), "5000 values"),
        (format!("a: {}\n", "[".repeat(15_000)), "limit of 100"),
        (format!("a:\n{}b\n", "- ".repeat(7_000)), "limit"),
    ] {
        for (file, text, args, code) in [
            (GUEST, format!("---\n{yaml}---\n"), &["roster"][..], 0),
            (SETTINGS, yaml.clone(), &["settings"], 1),
            (ROOM, yaml.clone(), &["room", "show", "big"], 1),
        ] {
            let sandbox = Sandbox::new();
            sandbox.write(file, text);
            assert_says(&mut capped(&sandbox, args), code, words);
        }
    }
}

#[test]
fn a_file_with_too_much_in_it_is_refused() {
    let agents = many(50_000, |n| format!("a{n},A{n},Baker,dev\n"));
    let entries = many(200_000, |n| format!("  1-{n}: done\n"));
    let guest = |fields: String| format!("---\nrole: Chef\n{fields}\n---\n");
    let long = "x".repeat(30_000);
    let topic = format!("run {long} --invite Mary --backend cmd:false");
    #[rustfmt::skip]
    let cases = [
        (MANIFEST, format!("name,displayName,title,module\n{agents}"), "roster", 1, "limit of 1000 agents"),
        (GUEST, guest(format!("name: {}", &long[..101])), "roster", 0, "over 100 characters"),
        (GUEST, guest(format!("name: Ana\ntags: {long}")), "roster", 0, "token budget"),
        (GUEST, guest(format!("name: Ana\nexpertise: {}", long.repeat(9))), "roster", 0, "limit of 96 KiB"),
        (SETTINGS, format!("scene: {long}"), "settings", 1, "at most 10000 characters"),
        (ROOM, format!("guests: {}", "a,".repeat(2_000)), "room show big", 1, "at most 1000"),
        (BOARD, format!("development_status:\n{entries}"), "epic status", 1, "limit of 100000 entries"),
        (BOARD, format!("development_status:\n {long}: done"), "epic status", 1, "limit of 250 characters"),
        ("a.csv", format!("name,role\n{}", "A,B\n".repeat(10_001)), "stakeholder import a.csv", 1, "limit of 10000 rows"),
        ("a.md", format!("{}\n\n", "Words. ".repeat(9_000)).repeat(41), "stakeholder import a.md --backend cmd:false", 1, "limit of 40 parts"),
        ("a.md", String::new(), &topic, 2, "limit of 20000 characters"),
        ("a.md", String::new(), "run Lunch --rounds 10001", 2, "10000"),
    ];
    for (file, text, typed, code, words) in cases {
        let sandbox = project();
        sandbox.write(file, text);
        assert_says(capped(&sandbox, &[]).args(typed.split(' ')), code, words);
    }
}

#[test]
fn too_many_documents_and_too_long_a_diff_are_refused() {
    for (count, size) in [(501, 1), (5, 4 << 20)] {
        let sandbox = Sandbox::new();
        for number in 0..count {
            sandbox.write(format!("notes/{number}.md"), "x".repeat(size));
        }
        let party = ["run", "Lunch", "--invite", "Mary", "--context", "notes"];
        assert_says(&mut capped(&sandbox, &party), 1, "500 files or 16 MiB");
    }
    let sandbox = repository();
    sandbox.write("notes.txt", format!("{}\n", "x".repeat(999)).repeat(34_000));
    let review = ["review", STORY, "--base", "HEAD", "--backend", "cmd:false"];
    assert_says(&mut capped(&sandbox, &review), 1, "over the limit of 32 MiB");
}

/// A Word file whose body is this XML, this many times.
fn word_file(body: &str, times: usize) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file("word/document.xml", stored).unwrap();
    let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
    write!(
        archive,
        r#"<document xmlns="{namespace}"><body>{}</body></document>"#,
        body.repeat(times)
    )
    .unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_document_that_grows_past_a_limit_costs_only_itself() {
    // The directory at the archive's end gives the unpacked size 24 bytes after its mark.
    let mut bomb = word_file("<p/>", 1);
    let entry = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(129_u32 << 20).to_le_bytes());
    let wordy = word_file(&format!("<p><r><t>{}</t></r></p>", "x".repeat(100_000)), 43);
    // Each node takes hundreds of bytes, so the converter runs out of the memory that it is given.
    let hungry = word_file(r#"<p a="" b="" c=""/>"#, 1_500_000);
    for (bytes, words) in [
        (bomb, "unpacks past the limit of 128 MiB"),
        (wordy, "text over the limit of 4 MiB"),
        (hungry, "the converter crashed"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("in/a.docx", bytes);
        sandbox.write("in/b.md", "Fine.");
        let mut command = capped(&sandbox, &ONE_TURN);
        assert_says(
            command.args(["--context", "in", "--backend", &speakers(&sandbox, "")]),
            0,
            words,
        );
    }
}

#[test]
fn typed_input_that_never_ends_a_line_is_refused() {
    let sandbox = Sandbox::new();
    let typed = sandbox.write("typed", "");
    inflate(&typed);
    let mut command = capped(&sandbox, &["stakeholder", "new"]);
    command.stdin(File::open(typed).unwrap());
    assert_says(&mut command, 2, "over the limit of 64 KiB");
}

const ONE_TURN: [&str; 6] = ["run", "Lunch", "--invite", "Mary", "--rounds", "1"];

#[test]
fn a_command_that_never_stops_printing_loses_its_turn() {
    for (script, words) in [
        ("yes 'And so on.'", "limit of 1 MiB"),
        ("yes | tr -d '\\n'", "limit of 1 MiB"),
        ("yes ''", "limit of 1 MiB"),
        ("yes >&2", "more than 256 MiB"),
    ] {
        let sandbox = Sandbox::new();
        let mut command = capped(&sandbox, &ONE_TURN);
        command.args(["--backend", &sandbox.script("endless.sh", script)]);
        assert_says(&mut command, 1, words);
    }
}

#[test]
fn a_model_stuck_in_a_loop_within_the_limit_costs_little() {
    for line in ["\n", "Dr. ", "ACTION: 1 | Mary | Ask\n"] {
        let sandbox = Sandbox::new();
        let reply = format!("Well.\n{}Yes.", line.repeat(100_000 / line.len()));
        sandbox.write("reply", reply);
        let mut command = capped(&sandbox, &ONE_TURN);
        assert_says(command.args(["--backend", "cmd:cat reply"]), 0, "closed");
    }
}

fn assert_server_loses_its_turn(backend: &str, answer: Answer, words: &str) {
    let (sandbox, mock) = (Sandbox::new(), Mock::always(answer));
    let mut command = capped(&sandbox, &ONE_TURN);
    command.args(["--backend", backend, "--base-url", &mock.url()]);
    assert_says(&mut command, 1, words);
}

#[test]
fn a_server_that_never_stops_sending_loses_its_turn() {
    for backend in ["openai:m1", "ollama:m1"] {
        assert_server_loses_its_turn(backend, Answer::Endless, "limit of 1 MiB");
        for status in [200, 500] {
            assert_server_loses_its_turn(backend, Answer::Flood(status), "limit on one event");
        }
    }
}
