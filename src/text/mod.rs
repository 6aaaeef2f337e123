//! Text from outside: how it is decoded, made harmless, compared and measured.

use unicode_normalization::UnicodeNormalization;

pub mod chunks;
mod decode;
pub mod reply;
mod sentences;

pub use decode::{decode, decode_with_encoding};
pub use sentences::{sentences, whole_sentences};

/// The estimate used wherever no tokenizer is at hand.
pub const CHARS_PER_TOKEN: usize = 4;

/// What separates the items of a list, in the scripts that people type.
pub const COMMAS: [char; 4] = [',', '，', '、', '،'];

/// The line end for a line that is added to this text: that of its first line.
pub fn line_end(text: &str) -> &'static str {
    if text.split('\n').next().is_some_and(|first| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Whether the lines end in a carriage return alone, as an old Mac saves them.
pub fn has_bare_returns(text: &str) -> bool {
    text.contains('\r') && !text.contains('\n')
}

pub fn with_line_feeds(text: String) -> String {
    if has_bare_returns(&text) { text.replace('\r', "\n") } else { text }
}

/// Drops escape sequences and control characters, keeping tabs; every line end becomes `\n`.
pub fn clean(text: &str) -> String {
    if !has_control(text) {
        return text.to_owned();
    }
    // Line by line and tab by tab: the stripper drops tabs, and an unfinished
    // sequence would otherwise swallow the rest of the text.
    let mut cleaned = String::with_capacity(text.len());
    for piece in text.replace("\r\n", "\n").replace('\r', "\n").split_inclusive(['\n', '\t']) {
        let body = piece.trim_end_matches(['\n', '\t']);
        cleaned.extend(strip_ansi_escapes::strip_str(body).chars().filter(|c| !is_control(*c)));
        cleaned.push_str(&piece[body.len()..]);
    }
    cleaned
}

/// Only a few bytes can start a control character, and looking for those first is far quicker.
fn has_control(text: &str) -> bool {
    const BLOCK: usize = 32;
    let may_start_one =
        |byte: u8| (byte < 0x20 && byte != b'\n') || matches!(byte, 0x7f | 0xc2 | 0xe2);
    text.as_bytes().chunks(BLOCK).enumerate().any(|(index, block)| {
        block.iter().fold(false, |found, byte| found | may_start_one(*byte))
            && text[text.ceil_char_boundary(index * BLOCK)..].chars().take(BLOCK).any(is_control)
    })
}

/// Control characters, and the overrides that would reorder the text around them.
fn is_control(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// [`clean`], with every run of white space made one space.
pub fn one_line(text: &str) -> String {
    clean(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The form in which names, tags and keys are compared: no case, one Unicode spelling.
pub fn fold(text: &str) -> String {
    let line = one_line(text);
    if line.is_ascii() {
        line.to_ascii_lowercase()
    } else {
        line.nfkc().collect::<String>().to_lowercase()
    }
}

/// Lower-case letters and digits of any script, joined by hyphens: safe as a file name.
pub fn slug(text: &str) -> String {
    fold(text)
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

/// A [`slug`] without its hyphens, for comparing words however they are joined.
pub fn letters(text: &str) -> String {
    slug(text).replace('-', "")
}

/// Whether this line is one that git puts around a conflict.
pub fn is_merge_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"]
        .contains(&line.split(' ').next().unwrap_or_default())
}

/// At most `limit` characters, ending in `…` where some were dropped.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The first names of a list, on one line, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    const MOST: usize = 10;
    let first = one_line(&names[..names.len().min(MOST)].join(", "));
    match names.len().saturating_sub(MOST) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

pub fn estimate_tokens(text: &str) -> usize {
    text.chars().count().div_ceil(CHARS_PER_TOKEN)
}

/// The bytes of prompt that a window of this many tokens holds. A quarter, or at most 8,192 tokens, is
/// left for the reply. A token is seldom under three bytes, in code and in any script.
pub fn prompt_budget(window: usize) -> usize {
    (window - (window / 4).min(8_192)).saturating_mul(3)
}

/// `A`, `A and B` or `A, B and C`, with `word` in place of "and".
pub fn listed(names: &[impl AsRef<str>], word: &str) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    match &names[..] {
        [most @ .., last] if !most.is_empty() => format!("{} {word} {last}", most.join(", ")),
        _ => names.concat(),
    }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// FNV-1a: the same in every version, so it can be stored. It is no defence against forgery.
pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// `1 round`, `2 rounds`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        (_, None) => format!("{number} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_go_and_layout_stays() {
        assert_eq!(clean("a\x1b[31m\tred\x1b]0;title\x07\r\nb\u{9b}\u{202e}\0"), "a\tred\nb");
        assert_eq!(clean("open \x1b]8;;never closed\nnext"), "open \nnext");
    }

    #[test]
    fn names_fold_across_case_and_composition() {
        assert_eq!(fold(" E\u{301}LODIE  M "), fold("élodie m"));
        assert_eq!(slug("../Ольга O'Neil"), "ольга-o-neil");
    }

    #[test]
    fn decoding_follows_the_byte_order_mark_and_refuses_another_code_page() {
        assert_eq!(decode(b"\xff\xfea\0").as_deref(), Some("a"));
        assert_eq!(decode(b"\xef\xbb\xbfa").as_deref(), Some("a"));
        assert_eq!(decode(&encoding_rs::GBK.encode("早餐从七点到十点供应").0), None);
    }
}
