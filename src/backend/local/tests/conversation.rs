//! Calls in and frames out, on models whose every word is known in advance.

use super::tiny::{self, FIRST_MARKER, Tiny};
use super::{failure, notices, store, talk};
use crate::backend::wire::{Frame, Progress};
use crate::call::{Call, Capabilities, FailureKind, Reply};
use crate::inference::chat::Chat;
use crate::inference::gguf::Gguf;
use crate::inference::vocabulary::Vocabulary;

fn call(prompt: &str, opening: Option<&str>, length: Option<u32>) -> Call {
    Call {
        prompt: prompt.to_owned(),
        opening: opening.map(str::to_owned),
        length,
        ..Call::default()
    }
}

/// The frame that ends each call, having checked that a reply is what was streamed.
fn answers(tiny: &Tiny, calls: &[Call]) -> Vec<Frame> {
    let folder = tempfile::tempdir().unwrap();
    let model = tiny.gguf(folder.path());
    let (mut answers, mut shown) = (Vec::new(), String::new());
    for frame in talk(&store(folder.path(), ""), model.to_str(), calls) {
        match &frame {
            Frame::Progress(Progress::Text(more)) => shown.push_str(more),
            Frame::Progress(Progress::Withdrawn) => shown.clear(),
            Frame::Progress(_) | Frame::Ready(_) | Frame::Window(_) => {}
            Frame::Done(_) | Frame::Failed { .. } => {
                assert!(!matches!(&frame, Frame::Done(reply) if reply.text != shown), "{shown}");
                shown.clear();
                answers.push(frame);
            }
        }
    }
    answers
}

#[track_caller]
fn reply(frame: &Frame) -> &Reply {
    match frame {
        Frame::Done(reply) => reply,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_reply_continues_its_opening_and_counts_its_tokens() {
    let calls = [call("Hi", None, None), call("Hi", Some("I say: W "), None)];
    let answers = answers(&Tiny::reciting("\nWords.$"), &calls);
    let plain = reply(&answers[0]);
    // Three markers, "user\nHi", "\n" and "assistant\n".
    assert_eq!((plain.text.as_str(), plain.usage.input, plain.usage.output), ("Words.", 21, 7));
    assert_eq!(reply(&answers[1]).text, "I say: Words.");
}

#[test]
fn a_reply_past_its_length_stops_at_the_end_of_a_sentence() {
    let letters: String = ('A'..='Z').chain('b'..='y').collect();
    let tiny = Tiny::reciting(&format!("\n1a2! {letters}.$"));
    let calls = [2, 5, 40].map(|length| call("Hi", None, Some(length)));
    let texts: Vec<_> =
        answers(&tiny, &calls).iter().map(|frame| reply(frame).text.clone()).collect();
    // The second sentence ends within the margin only for the last of them.
    assert_eq!(texts, ["1a2!", "1a2!", &format!("1a2! {letters}.")]);
}

#[test]
fn a_reply_without_words_or_without_an_end_fails() {
    let silent = answers(&Tiny::reciting("\n.$"), &[call("Hi", None, None)]);
    assert_eq!(failure(silent.first(), "said nothing").kind, FailureKind::Empty);
    let letters: String = ('A'..='Z').chain('a'..='y').collect();
    let endless = answers(&Tiny::reciting(&format!("\n{letters}")), &[call("Hi", None, Some(3))]);
    let failed = failure(endless.first(), "without finishing a sentence");
    assert_eq!((failed.kind, failed.usage.output), (FailureKind::Truncated, 3 + 48));
}

#[test]
fn a_prompt_over_the_window_is_refused_and_the_next_is_answered() {
    let calls = [tiny::WINDOW, 1 << 20, 1].map(|size| call(&"x".repeat(size), None, None));
    let answers = answers(&Tiny::reciting("\nOk.$"), &calls);
    let refused = failure(answers.first(), "The prompt has 419 tokens");
    assert!(refused.cause.contains("window of 400 tokens") && refused.remedy.is_some());
    failure(answers.get(1), "The prompt has 1048576 bytes");
    assert_eq!(reply(&answers[2]).text, "Ok.");
}

#[test]
fn markers_in_anyones_text_stay_text_and_thinking_is_off() {
    let folder = tempfile::tempdir().unwrap();
    let tiny = Tiny::new("qwen3", 64);
    let ours =
        store(folder.path(), "").get(tiny.save(&folder.path().join("m")).to_str(), &mut |_| ());
    for path in [tiny.gguf(folder.path()), ours.unwrap().weights] {
        let vocabulary = Vocabulary::read(&Gguf::open(&path).unwrap(), tiny::VOCABULARY).unwrap();
        let chat = Chat::new(vocabulary).unwrap();
        let sly = tiny::MARKERS.concat() + "é";
        let spelled: String = chat
            .prompt(&sly, &sly, &sly)
            .unwrap()
            .chunk_by(|a, b| *a.max(b) < FIRST_MARKER)
            .map(|run| match run[0].checked_sub(FIRST_MARKER) {
                Some(marker) => ["[stop]", "[start]", "[end]", "[think]", "[/think]"]
                    [marker as usize]
                    .to_owned(),
                None => chat.decode(run).unwrap(),
            })
            .collect();
        assert_eq!(
            spelled.replace(&sly, "…"),
            "[start]system\n…[end]\n[start]user\n…[end]\n[start]assistant\n[think]\n\n[/think]\n\n…"
        );
        let mut banned = chat.banned;
        banned.sort_unstable();
        assert_eq!(banned, Vec::from_iter(FIRST_MARKER + 3..tiny::VOCABULARY as u32));
    }
}

#[test]
fn a_small_model_is_introduced_once() {
    let folder = tempfile::tempdir().unwrap();
    let model = Tiny::new("llama", 64).gguf(folder.path());
    let [first, second] = [(); 2].map(|()| talk(&store(folder.path(), ""), model.to_str(), &[]));
    assert!(
        matches!(notices(&first)[..], [one] if one.contains("for trying things out") && one.contains("--backend"))
    );
    assert!(notices(&second).is_empty());
    let capabilities = Capabilities { window: tiny::WINDOW, small: true, ..Default::default() };
    assert_eq!(second.last(), Some(&Frame::Ready(capabilities)));
}
