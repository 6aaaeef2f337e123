//! The tokenizer that a GGUF file carries. It knows no markers, so no text can spell one.

use std::collections::HashMap;

use tokenizers::models::bpe::{BPE, Vocab};
use tokenizers::normalizers::NFC;
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::digits::Digits;
use tokenizers::pre_tokenizers::sequence::Sequence;
use tokenizers::pre_tokenizers::split::{Split, SplitPattern};
use tokenizers::{AddedVocabulary, DecoderWrapper, SplitDelimiterBehavior, Tokenizer};

use super::gguf::Gguf;
use crate::error::{Context, Error, Result};

/// GGUF's place for a whole `tokenizer.json`, which our own conversion fills.
pub const ORIGINAL: &str = "tokenizer.huggingface.json";
/// GGUF's kinds of token.
pub const NORMAL: i32 = 1;
pub const CONTROL: i32 = 3;
pub const UNUSED: i32 = 5;

const QWEN_WORDS: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
const UNREADABLE: &str = "its tokenizer cannot be read";

pub struct Vocabulary {
    pub tokenizer: Tokenizer,
    /// Every token that is not text, by its spelling.
    pub markers: HashMap<String, u32>,
}

impl Vocabulary {
    /// For a model with `size` tokens. Errors are clauses about the file.
    pub fn read(file: &Gguf, size: usize) -> Result<Self> {
        let tokens = file.list("tokenizer.ggml.tokens", |token| token.to_string().ok())?;
        let kinds = file.list("tokenizer.ggml.token_type", |kind| kind.to_i32().ok())?;
        let (mut text, mut markers) = (Vocab::default(), HashMap::new());
        let original = file.text(ORIGINAL);
        for ((token, kind), id) in tokens.iter().zip(&kinds).zip(0..) {
            if *kind != NORMAL {
                markers.insert((*token).clone(), id);
            } else if original.is_none() {
                text.insert((*token).clone(), id);
            }
        }
        let mut tokenizer = match original {
            Some(json) => json.parse().context(UNREADABLE)?,
            None => assemble(file, text)?,
        };
        tokenizer
            .with_added_vocabulary(AddedVocabulary::new())
            .with_padding(None)
            .with_truncation(None)
            .context(UNREADABLE)?;
        if !matches!(tokenizer.get_decoder(), Some(DecoderWrapper::ByteLevel(_))) {
            return Err(Error::new("only byte-level tokenizers are supported"));
        }
        if tokens.len() != size || kinds.len() != size || tokenizer.get_vocab_size(false) > size {
            return Err(Error::new("its tokenizer belongs to another model"));
        }
        Ok(Self { tokenizer, markers })
    }
}

/// A GGUF file lists its tokens and merges, but only names the way text is split before them.
fn assemble(file: &Gguf, text: Vocab) -> Result<Tokenizer> {
    let bytes = |split: bool| ByteLevel::new(false, false, split);
    let family = file.text("tokenizer.ggml.pre").unwrap_or("default");
    let steps = match family {
        "qwen2" => {
            let pattern = SplitPattern::Regex(QWEN_WORDS.to_owned());
            let words =
                Split::new(pattern, SplitDelimiterBehavior::Isolated, false).context(UNREADABLE)?;
            vec![words.into(), bytes(false).into()]
        }
        "smollm" => vec![Digits::new(true).into(), bytes(true).into()],
        _ => {
            return Err(Error::new(format!(
                "its tokenizer is of the kind {family}, and only qwen2 and smollm are supported"
            )));
        }
    };
    let merges = file.list("tokenizer.ggml.merges", |merge| {
        let (left, right) = merge.to_string().ok()?.split_once(' ')?;
        Some((left.to_owned(), right.to_owned()))
    })?;
    let pieces = BPE::builder().vocab_and_merges(text, merges).build().context(UNREADABLE)?;
    let mut tokenizer = Tokenizer::new(pieces);
    tokenizer
        .with_pre_tokenizer(Some(Sequence::new(steps)))
        .with_decoder(Some(bytes(false)))
        .with_normalizer((family == "qwen2").then_some(NFC))
        .context(UNREADABLE)?;
    Ok(tokenizer)
}
