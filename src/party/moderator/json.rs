//! Reading a moderator's reply that follows one of the schemas under `assets/schemas/`.

use serde_json::Value;

use super::{Report, lines};
use crate::party::Turn;
use crate::text;

const PROSE_KEYS: [&str; 2] = ["summary", "recommendation"];

/// The object at the head of a reply. Where no schema was enforced, it may be in a code block.
fn object_in(reply: &str) -> Option<&str> {
    let inside = reply
        .strip_prefix("```")
        .map_or(reply, |rest| rest.trim_start_matches("json").trim_start());
    inside.starts_with('{').then_some(inside)
}

/// The prose of a JSON reply, even of one that has not ended. It is `None` for any other reply.
pub fn prose(reply: &str) -> Option<String> {
    let object = object_in(reply)?;
    let value = PROSE_KEYS.iter().find_map(|key| {
        object
            .split_once(&format!("\"{key}\""))?
            .1
            .trim_start_matches([':', ' ', '\n'])
            .strip_prefix('"')
    });
    let value = value.unwrap_or_default();
    let whole = |string: &str| {
        serde_json::Deserializer::from_str(&format!("\"{string}\""))
            .into_iter::<String>()
            .next()?
            .ok()
    };
    // An unfinished string may end in the middle of an escape.
    let prose = whole(value).or_else(|| whole(value.rsplit_once('\\')?.0));
    Some(text::clean(&prose.unwrap_or_default()).trim().to_owned())
}

/// The lists are turned into the line format, so that both formats go through the same checks.
pub fn read(reply: &str, shown: &[&Turn]) -> Option<Report> {
    let prose = prose(reply)?;
    let object: Value = serde_json::Deserializer::from_str(object_in(reply)?)
        .into_iter()
        .next()
        .and_then(Result::ok)
        .unwrap_or_default();
    let field = |value: &Value| {
        text::one_line(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
            .replace('|', "/")
    };
    let each = |key: &str| object[key].as_array().into_iter().flatten();
    let mut tagged: Vec<_> =
        object["points"].is_array().then(|| "NOTHING NEW".to_owned()).into_iter().collect();
    tagged.extend(each("points").map(|one| {
        format!(
            "{}: {} | {}",
            field(&one["kind"]).to_uppercase(),
            field(&one["turn"]),
            field(&one["text"])
        )
    }));
    tagged.extend(each("changes").map(|one| {
        format!(
            "{}: {} | {}",
            field(&one["change"]).to_uppercase(),
            field(&one["by"]),
            field(&one["point"])
        )
    }));
    tagged.extend(
        each("seats")
            .map(|one| format!("SEAT: {} | {}", field(&one["guest"]), field(&one["turn"]))),
    );
    tagged.extend(
        each("dissent")
            .map(|one| format!("DISSENT: {} | {}", field(&one["points"]), field(&one["text"]))),
    );
    tagged.extend(each("checks").map(|one| format!("CHECK: {}", field(one))));
    tagged.extend(each("actions").map(|one| {
        format!(
            "ACTION: {} | {} | {}",
            field(&one["turn"]),
            field(&one["owner"]),
            field(&one["text"])
        )
    }));
    tagged.extend(
        object["next_question"]
            .as_str()
            .map(|question| format!("NEXT: {}", text::one_line(question))),
    );
    Some(Report { prose, ..lines::read(&tagged.join("\n"), shown) })
}
