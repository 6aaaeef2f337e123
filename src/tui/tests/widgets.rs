use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::harness::Harness;
use crate::tui::widgets::{Field, Form, Menu, Question, markdown, wrap};

fn rendered(source: &str, width: usize) -> String {
    let lines = markdown::render(source, width);
    let lines: Vec<_> = lines.iter().map(ToString::to_string).collect();
    lines.join("\n")
}

#[test]
fn markdown_is_laid_out() {
    let source = "# Plan\n\nSee [the brief](https://example.org/b), *now*.\n\n1. One long item that has to wrap around\n   - inner\n2. Two\n\n> Quoted\n\n```\nlet a = 1;\n```\n\n| Option | Cost |\n|---|---|\n| A kiosk in the lobby of every hotel | 9,000 |\n\n<script>x</script>";
    assert_snapshot!(rendered(source, 32));
}

#[test]
fn escape_codes_never_reach_the_screen() {
    assert_eq!(rendered("a\x1b[2Jb &#27;[31mc", 40), "ab [31mc");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_line_is_wider_than_its_column(
        source in "([a-z]{1,30}|[ \n>*#`|-]|1\\. |漢字|👩‍💻|é|\t){0,60}",
        width in 12_usize..60,
    ) {
        for line in markdown::render(&source, width) {
            prop_assert!(wrap::width_of(&line.spans) <= width, "{line}");
        }
    }

    #[test]
    fn wrapping_loses_nothing_but_spaces(words in "([a-z]{1,30}| |漢字|🙂){0,40}", width in 2_usize..40) {
        let lines = wrap::styled(&words, Default::default(), width);
        let kept: String = lines.iter().map(ToString::to_string).collect();
        prop_assert_eq!(kept.replace(' ', ""), words.replace(' ', ""));
    }
}

fn form() -> Harness<Form<1>> {
    let question = Question::required("Topic", Field::paragraph(""));
    Harness::new(Form::new("Ask", "", "start", [question]))
}

#[test]
fn a_pasted_line_end_never_sends() {
    let mut harness = form();
    assert_eq!(harness.paste("one\r\ntwo\x1b[31m\n"), None);
    assert_eq!(harness.press("Enter"), Some(Some(["one\ntwo".to_owned()])));
}

#[test]
fn an_endless_paste_is_refused_and_the_words_before_it_stay() {
    let mut harness = form();
    harness.write("kept");
    harness.paste(&"x".repeat(20_001));
    harness.shows("Not pasted: over 20000 characters");
    assert_eq!(harness.press("Enter"), Some(Some(["kept".to_owned()])));
}

#[test]
fn a_question_mark_opens_the_help_only_in_an_empty_field() {
    let mut harness = form();
    assert_eq!(harness.press("Enter"), None);
    harness.shows("Topic is needed.");
    harness.press("?");
    harness.shows("this help");
    harness.press("Esc");
    harness.write("Why?");
    harness.shows("Why?");
    harness.shows("F1 help");
    harness.survives_any_size();
}

#[test]
fn a_long_menu_is_narrowed_by_typing() {
    let menu = (0..30).fold(Menu::new("Pick", ""), |menu, number| {
        menu.choice(number, &format!("Item {number}"), "")
    });
    let mut harness = Harness::new(menu);
    harness.survives_any_size();
    harness.write("27");
    assert_eq!(harness.press("Enter"), Some(Some(27)));
}
