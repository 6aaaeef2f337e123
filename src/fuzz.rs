//! Seeded mutation of real inputs, for the tests whose names start with `fuzz_`.
//!
//! `FUZZ_SECONDS=600 FUZZ_SEED=2 cargo test --lib fuzz_ -- --nocapture` runs each for that long.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use fastrand::Rng;

/// What breaks code that counts bytes, folds case, or trusts a number.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "", "\n", "\n\n", "\r", "\r\n", " ", "\t", "\u{a0}", "\u{3000}", "\u{2028}", "\u{feff}", "\x1b[", "\0",
    "é", "İ", "ß", "K", "林", "🎉", "：", "—", "\"", "'", "\\", ":", ": ", "#", " #", "- ", "*", "**", "_",
    "`", "```", "|", ",", ".", ">", "<", "{", "}", "[", "]", "null", "true", "[]", "{}",
];
#[rustfmt::skip]
const NUMBERS: &[&str] = &["0", "1", "2", "7", "-1", "1e99", "2147483647", "4294967295", "18446744073709551615"];

pub struct Fuzzer<'a> {
    pub samples: &'a [&'a str],
    /// Words of the format, which chance would never spell.
    pub words: &'a [&'a str],
    /// How many inputs an ordinary test run tries.
    pub cases: u64,
}

impl Fuzzer<'_> {
    /// `check` panics at a fault, and says whether the input got past the parser's front door.
    pub fn run(&self, check: impl Fn(&str) -> bool) {
        let variable = |name| std::env::var(name).ok().map(|value| value.parse().unwrap());
        let seconds = variable("FUZZ_SECONDS");
        let mut random = Rng::with_seed(variable("FUZZ_SEED").unwrap_or(1));
        let attempt = |input: &str| panic::catch_unwind(AssertUnwindSafe(|| check(input)));
        let (started, mut tried, mut taken) = (Instant::now(), 0, 0);
        while seconds.map_or(tried < self.cases, |most| started.elapsed().as_secs() < most) {
            let mut input = pick(&mut random, self.samples).to_owned();
            let most = 1 << random.u32(1..5);
            for _ in 0..random.u32(1..most) {
                self.mutate(&mut random, &mut input);
            }
            let Ok(was_taken) = attempt(&input) else {
                let input = shrink(input, |input| attempt(input).is_err());
                panic!("case {tried} fails, cut down to {input:?}");
            };
            (tried, taken) = (tried + 1, taken + u64::from(was_taken));
        }
        let test = std::thread::current();
        println!("{}: {tried} inputs, {taken} taken", test.name().unwrap());
        assert!(taken * 10 > tried, "too few inputs were taken to test much");
    }

    fn mutate(&self, random: &mut Rng, input: &mut String) {
        let sample = pick(random, self.samples);
        let line = |c: char| c != '\n';
        let at = input.floor_char_boundary(random.usize(..=input.len()));
        let few = at..input.floor_char_boundary(at + random.usize(..4));
        let (range, with) = match random.u32(..12) {
            0 | 1 => (few, pick(random, AWKWARD)),
            2 | 3 => (few, pick(random, self.words)),
            4 => (run(input, at, char::is_alphanumeric), pick(random, AWKWARD)),
            5 | 6 => (run(input, at, |c| c.is_ascii_digit()), pick(random, NUMBERS)),
            7 => {
                (run(input, at, char::is_alphanumeric), part(random, sample, char::is_alphanumeric))
            }
            8 => (run(input, at, line), ""),
            9 | 10 => (run(input, at, line), part(random, sample, line)),
            _ => (at..input.floor_char_boundary(at + random.usize(..400)), ""),
        };
        input.replace_range(range, with);
    }
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn part<'a>(random: &mut Rng, text: &'a str, within: fn(char) -> bool) -> &'a str {
    &text[run(text, text.floor_char_boundary(random.usize(..=text.len())), within)]
}

/// The run of such characters that `at` is in, or else the next.
fn run(text: &str, at: usize, within: fn(char) -> bool) -> Range<usize> {
    let at = text[at..].find(within).map_or(text.len(), |more| at + more);
    text[..at].trim_end_matches(within).len()
        ..text.len() - text[at..].trim_start_matches(within).len()
}

/// Drops lines, and then characters, for as long as the input still fails.
fn shrink(mut input: String, fails: impl Fn(&str) -> bool) -> String {
    for by_line in [true, false] {
        let mut pieces: Vec<_> = input.split_inclusive(|c| !by_line || c == '\n').collect();
        for at in (0..pieces.len()).rev().take(2_000) {
            let piece = std::mem::take(&mut pieces[at]);
            if !fails(&pieces.concat()) {
                pieces[at] = piece;
            }
        }
        input = pieces.concat();
    }
    input
}

#[test]
#[should_panic(expected = "cut down to \"é\"")]
fn a_fault_is_found_and_cut_down() {
    let fuzzer = Fuzzer { samples: &["one\ntwo"], words: &["three"], cases: 1_000 };
    fuzzer.run(|input| !input.contains('é') || panic!());
}
