//! The questions that a small model is asked, and the words with which its answers are started.
//! An opening holds no view, and is tied to no guest. What follows one stands alone as an item
//! of a list.

/// A question, and the opening of its answer.
pub type Lead = (&'static str, &'static str);

/// After a colon and the word "point", a small model keeps the details of what it restates.
pub const POINT_OPENINGS: [&str; 3] =
    ["My point is this:", "The point for me is this:", "One point matters here:"];
/// It brings a speaker back from the topic's words to their own.
pub const OWN_WORK: &str = "In my work,";
pub const PROMISE: &str = "I will";

pub fn leads(focus: &str) -> [Lead; 3] {
    match focus {
        "open" => [
            ("What do you propose?", "My proposal is to"),
            ("What is your best idea?", "My idea is to"),
            ("What would you do about this?", "What I would do is"),
        ],
        "challenge" => [
            ("What worries you about this?", "What worries me is that"),
            ("What could go wrong?", "The risk I see is that"),
            ("What is your objection?", "My objection is that"),
        ],
        "build" => [
            ("What else could we try?", "Another option is to"),
            ("What is a cheaper way?", "A cheaper way would be to"),
            ("What small experiment would you run?", "A small experiment would be to"),
        ],
        _ => [
            ("What will you do next week?", "My task for next week is to"),
            ("What is the first step that you will take?", "My first step will be to"),
            ("What do you recommend?", "My recommendation is to"),
        ],
    }
}

/// The openings of a second answer to the same question.
pub fn sequels(focus: &str) -> [&'static str; 3] {
    match focus {
        "open" | "build" => ["We could also", "Or we could", "I would also"],
        "challenge" => ["I also worry that", "A further problem is that", "Another risk is that"],
        _ => ["I will also check", "I will also", "I will also ask"],
    }
}

/// What follows the opening of an answer, if `sentence` has one.
pub fn answer_in(sentence: &str) -> Option<&str> {
    ["open", "challenge", "build", "decide"]
        .into_iter()
        .flat_map(leads)
        .find_map(|(_, opening)| after(opening, sentence))
}

pub fn after<'a>(opening: &str, sentence: &'a str) -> Option<&'a str> {
    let rest = sentence.strip_prefix(opening)?;
    let whole_word = !rest.starts_with(char::is_alphanumeric);
    whole_word.then(|| rest.trim_start_matches(|c: char| c.is_whitespace() || ",:>".contains(c)))
}
