//! Continuing one prompt. It is read from where a recent one left off, and the reply is written
//! until the model stops or its length is reached.

use std::ops::Range;
use std::path::Path;

use fastrand::Rng;

use super::chat::Chat;
use super::gguf::Gguf;
use super::model::{Context, Model};
use super::sampler;
use super::vocabulary::Vocabulary;
use crate::error::{Error, Result};
use crate::text;

/// The fewest tokens that a prompt must leave for its reply.
const MARGIN: usize = 32;

/// How many recent prompts are kept, and the memory that they may take.
const KEPT_CONTEXTS: usize = 16;
const KEPT_BYTES: usize = 512 << 20;
/// Prose has about four bytes a token. A prompt with this many for each token of the window is
/// refused without the time and memory that counting would take.
const MAX_TOKEN_BYTES: usize = 32;

pub struct Engine {
    /// How many weights the model has.
    pub parameters: f64,
    model: Model,
    chat: Chat,
    random: Rng,
    /// The latest is last.
    recent: Vec<Context>,
}

pub struct Prompt<'a> {
    pub system: &'a str,
    pub user: &'a str,
    /// The first words of the reply, which the model continues.
    pub opening: &'a str,
    /// Text from which no phrase may be copied.
    pub avoid: &'a str,
    /// The reply stops at the first end of a sentence in this range of tokens.
    pub length: Range<usize>,
    /// Whether faithfulness matters more than variety.
    pub precise: bool,
}

#[derive(Default)]
pub struct Completion {
    /// It starts with the opening.
    pub text: String,
    pub prompt_tokens: usize,
    /// Those of them that a recent prompt had read already.
    pub recalled_tokens: usize,
    pub reply_tokens: usize,
    /// Whether the length ran out before a sentence was finished.
    pub is_unfinished: bool,
}

impl Engine {
    /// Errors are clauses about the file.
    pub fn load(path: &Path, random: Rng) -> Result<Self> {
        let mut file = Gguf::open(path)?;
        let parameters = file.parameters();
        let model = Model::load(&mut file)?;
        let chat = Chat::new(Vocabulary::read(&file, model.vocabulary_size())?)?;
        Ok(Self { parameters, model, chat, random, recent: Vec::new() })
    }

    pub fn window(&self) -> usize {
        self.model.window
    }

    /// `show` is given all of the reply so far, each time that it grows.
    pub fn complete(&mut self, prompt: &Prompt, show: &mut dyn FnMut(&str)) -> Result<Completion> {
        let tokens = self.tokenize(prompt)?;
        show(prompt.opening);
        let mut context = self.recall(&tokens);
        let recalled_tokens = context.prompt().len();
        let scores = self.model.read(&mut context, &tokens[recalled_tokens..])?;
        let completion = self.generate(prompt, &mut context, scores, show);
        self.keep(&context);
        Ok(Completion { recalled_tokens, ..completion? })
    }

    fn tokenize(&self, prompt: &Prompt) -> Result<Vec<u32>> {
        let too_long = |size: String| {
            Error::new(format!(
                "The prompt has {size}, which leaves no room for a reply in the embedded model's window of {} tokens",
                self.window()
            ))
            .hint("Shorten the topic, the persona or the documents, or choose a larger model with --backend.")
        };
        let bytes = prompt.system.len() + prompt.user.len() + prompt.opening.len();
        if bytes > self.window() * MAX_TOKEN_BYTES {
            return Err(too_long(format!("{bytes} bytes")));
        }
        let tokens = self.chat.prompt(prompt.system, prompt.user, prompt.opening)?;
        if tokens.len() + MARGIN >= self.window() {
            return Err(too_long(format!("{} tokens", tokens.len())));
        }
        Ok(tokens)
    }

    fn generate(
        &mut self,
        prompt: &Prompt,
        context: &mut Context,
        mut scores: Vec<f32>,
        show: &mut dyn FnMut(&str),
    ) -> Result<Completion> {
        let mut reply = Completion {
            text: prompt.opening.to_owned(),
            prompt_tokens: context.prompt().len(),
            ..Completion::default()
        };
        let left = self.window() - reply.prompt_tokens;
        let (enough, most) = (prompt.length.start.min(left - MARGIN), prompt.length.end.min(left));
        let mut tokens = self.chat.encode(prompt.opening)?;
        let (given, avoided) = (tokens.len(), self.chat.encode(prompt.avoid)?);
        loop {
            // Only a new word is refused, so that no word or figure is garbled.
            for token in sampler::copying(&avoided, &tokens) {
                let next = self.chat.decode(&[token])?;
                if next.strip_prefix(' ').is_some_and(|word| word.starts_with(char::is_alphabetic))
                {
                    scores[token as usize] = f32::NEG_INFINITY;
                }
            }
            let token = sampler::sample(
                scores,
                &tokens,
                &self.chat.banned,
                sampler::Sampling::of(self.model.is_qwen(), prompt.precise),
                &mut self.random,
            )
            .ok_or_else(|| {
                Error::new("The model's scores are not numbers")
                    .hint("Its file may be damaged: delete it, and fetch it again.")
            })?;
            reply.reply_tokens += 1;
            if self.chat.stops_at(token) {
                return Ok(reply);
            }
            tokens.push(token);
            let so_far =
                text::clean(&format!("{}{}", prompt.opening, self.chat.decode(&tokens[given..])?));
            let (so_far, is_last) = (so_far.trim_start(), reply.reply_tokens >= most);
            // Before the last token, only an end that takes back nothing will do.
            if reply.reply_tokens > enough
                && let Some(whole) = text::whole_sentences(so_far)
                && whole.len() > prompt.opening.len()
                && (is_last || whole.len() >= reply.text.len())
            {
                return Ok(Completion { text: whole.to_owned(), ..reply });
            }
            if is_last {
                return Ok(Completion { is_unfinished: true, ..reply });
            }
            so_far.trim_end().clone_into(&mut reply.text);
            show(&reply.text);
            scores = self.model.step(context, token)?;
        }
    }

    /// A context that has read as much of `prompt` as any recent one, short of its last token,
    /// which has to be read for its scores.
    fn recall(&self, prompt: &[u32]) -> Context {
        let shared =
            |context: &Context| shared_start(context.prompt(), &prompt[..prompt.len() - 1]);
        let nearest = self.recent.iter().max_by_key(|context| shared(context));
        nearest.map_or_else(|| self.model.context(), |context| context.prefix(shared(context)))
    }

    fn keep(&mut self, context: &Context) {
        self.recent.retain(|older| !context.prompt().starts_with(older.prompt()));
        self.recent.push(context.prefix(context.prompt().len()));
        while self.recent.len() > KEPT_CONTEXTS
            || (self.recent.len() > 1
                && self.recent.iter().map(Context::bytes).sum::<usize>() > KEPT_BYTES)
        {
            self.recent.remove(0);
        }
    }
}

fn shared_start(one: &[u32], other: &[u32]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}
