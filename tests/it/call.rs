//! `gaia-party __call`

use serde_json::Value;

use crate::mock::{Answer, Mock};
use crate::sandbox::Sandbox;

#[test]
fn each_call_gets_one_line_and_a_failure_does_not_end_the_rest() {
    let mock = Mock::start(|request| {
        if request.prompt().contains("Refuse") {
            Answer::error(400, "No")
        } else {
            Answer::text(format!("{} {}", request.system(), request.prompt()))
        }
    });
    let outcome = Sandbox::new()
        .run_typing(
            &["__call", "--backend", "openai:m", "--base-url", &mock.url()],
            "{\"prompt\":\"Refuse\"}\n{\"system\":\"Be brief.\",\"prompt\":\"Why?\"}\n",
        )
        .exits(0);
    let lines: Vec<Value> =
        outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 2);
    assert_eq!(lines[0]["failure"]["kind"], "crashed");
    assert_eq!(lines[1]["reply"]["text"], "Be brief. Why?");
}
