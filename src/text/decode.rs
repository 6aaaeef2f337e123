//! Bytes as text, in the encodings that editors and spreadsheets save.

use charset_normalizer_rs::entity::NormalizerSettings;
use encoding_rs::{Encoding, UTF_8};

const ENCODINGS: [&str; 3] = ["utf-16le", "utf-16be", "windows-1252"];
/// How garbled a reading may look to the library. Its own 0.2 refuses French with many accents, which
/// comes to 0.6. Russian, Greek and Chinese code pages come to 0.7 and more.
const MOST_MESS: f32 = 0.65;

/// It is `None` for bytes that are neither UTF-8 nor text in one of [`ENCODINGS`].
pub fn decode_with_encoding(bytes: &[u8]) -> Option<(String, &'static Encoding)> {
    // The library is not asked about valid UTF-8, since it takes some that is rich in punctuation
    // for Windows-1252.
    if let Ok(text) = str::from_utf8(bytes) {
        return Some((text.trim_start_matches('\u{feff}').to_owned(), UTF_8));
    }
    let settings = NormalizerSettings {
        include_encodings: ENCODINGS.map(str::to_owned).into(),
        threshold: MOST_MESS.into(),
        ..NormalizerSettings::default()
    };
    let matches = charset_normalizer_rs::from_bytes(bytes, Some(settings)).ok()?;
    let best = matches.get_best()?;
    Some((best.decoded_payload()?.to_owned(), Encoding::for_label(best.encoding().as_bytes())?))
}

pub fn decode(bytes: &[u8]) -> Option<String> {
    decode_with_encoding(bytes).map(|(text, _)| text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_is_rich_in_punctuation_or_accents_is_read_in_its_own_encoding() {
        let code = "    line.split_once([':', '：']).is_some_and(|(name, value)| {";
        assert_eq!(decode(code.as_bytes()).as_deref(), Some(code));
        let table = format!("Frühstück\n{}", "| `a` | 1.5 | (2%) |\n|---|---|---|\n".repeat(200));
        for words in [
            "Zoé: été à Noël, déjà",
            "• “Ça” – 5 €, ½ £; §3",
            "Frühstück;Preis\n12.03.2026;\"1,50 €\"",
        ] {
            assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(words).0).as_deref(), Some(words));
        }
        let wide: Vec<_> = "\u{feff}"
            .encode_utf16()
            .chain(table.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(decode(&wide), Some(table));
    }
}
