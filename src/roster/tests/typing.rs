//! YAML: what is forgiven, and what is refused before it costs time or memory.

use crate::yaml::{Node, parse};

#[test]
fn a_value_is_the_text_that_was_typed() {
    for typed in [
        "1.10",
        "007",
        "0x1F",
        "1e3",
        "True",
        "Lead: Nights",
        "Note:",
        "@night desk",
        "\"Doc\" Lee",
        "it's: fine",
        "*very* calm",
        "[Acting] Head Chef",
        "{project-root}/docs",
    ] {
        let read = parse(&format!("other: 5\nrole: {typed}\n")).unwrap();
        assert_eq!(read.get("role"), Some(&Node::Text(typed.into())));
    }
}

#[test]
fn mending_one_line_leaves_a_block_of_text_alone() {
    let read =
        parse("role: a: b\nscene: |\n  Time: 9: sharp\n  x:y\nurl: http://host:1/v1\n").unwrap();
    assert_eq!(read.get("scene"), Some(&Node::Text("Time: 9: sharp\nx:y\n".into())));
    assert_eq!(read.get("url").unwrap().prose(), "http://host:1/v1");
}

#[test]
fn a_wrapped_value_may_hold_a_colon_but_swallows_no_field() {
    let read = parse("a: Two things: speed\n  and cost\nb: Starts at\n  10:30, and this is why: it's light\nc: [x,\n  y]\n").unwrap();
    assert_eq!(
        read.prose(),
        "a: Two things: speed and cost, b: Starts at 10:30, and this is why: it's light, c: x, y"
    );
    assert!(parse("a: one: two\n  three\nrole: Chef\n  tags: x\n").unwrap_err().contains("line 4"));
}

#[test]
fn ordinary_aliases_and_merges_work() {
    let read =
        parse("a: &cast {agents: [x, 2], timeout: 1}\nb: {<<: *cast, timeout: 2}\n").unwrap();
    assert_eq!(read.get("b").unwrap().prose(), "timeout: 2, agents: x, 2");
}

#[test]
fn aliases_that_multiply_are_refused() {
    let mut nested = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..40 {
        nested += &format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9));
    }
    assert!(parse(&nested).unwrap_err().contains("limit"));
    // Few enough jumps for the parser's own guard, and gigabytes once expanded.
    let wide = format!("a: &a {}\nb: [{}]\n", "x".repeat(100_000), "*a, ".repeat(30_000));
    assert!(parse(&wide).unwrap_err().contains("over the limit of 1 MiB"));
    assert!(parse("a: &a [*a]\n").unwrap_err().contains("limit"));
}

#[test]
fn deep_nesting_is_refused() {
    assert!(parse(&"[".repeat(200_000)).unwrap_err().contains("limit of 100"));
    assert!(parse(&"- ".repeat(50_000)).unwrap_err().contains("limit"));
}

#[test]
fn a_hash_in_free_text_starts_a_comment_only_before_a_space() {
    let source = "role: Chef #2 # since May\nname: \"Al\" #short\nrounds: 3 #three\nscene: #1 in town: the\n  #4 tram stop\n\
        perspective:\n- Station #4 is hot\n#- Old #5\nexpertise: |  #block\n  Room #7\n";
    let fields = crate::yaml::parse(source).unwrap();
    let values = ["role", "name", "rounds", "scene", "perspective", "expertise"]
        .map(|name| fields.get(name).unwrap().prose());
    assert_eq!(
        values,
        ["Chef #2", "Al", "3", "#1 in town: the #4 tram stop", "Station #4 is hot", "Room #7"]
    );
}

#[test]
fn a_tab_among_spaces_is_read_where_it_has_one_meaning_and_named_where_it_has_two() {
    let parse = crate::yaml::parse;
    assert_eq!(parse("a:\n  b:\n\tc: 1\n    d: 2\n"), parse("a:\n  b:\n    c: 1\n    d: 2\n"));
    assert!(parse("a:\n  b:\n\tc: 1\n").unwrap_err().starts_with("line 3 is indented with a tab"));
}
