//! Answering one call: the prompt is read, from where a recent one left off, and the reply is
//! streamed until the model stops or its budget is spent.

use std::ops::Range;
use std::path::Path;

use fastrand::Rng;

use super::chat::Chat;
use super::gguf::Gguf;
use super::model::{Context, Model};
use super::vocabulary::Vocabulary;
use super::{OnProgress, sampler, sentence};
use crate::backend::wire::Progress;
use crate::call::{Call, Capabilities, Failure, FailureKind, Reply, Usage};
use crate::error::Error;
use crate::text;

/// Below this many weights, a model needs the short prompts of [`Capabilities::small`].
const SMALL: f64 = 3e9;
const DEFAULT_LENGTH: u32 = 220;
/// Tokens past its budget in which a reply may finish its sentence.
const MARGIN: usize = 32;
/// The tokens of one of a call's sentences. Fewer make no statement: "Yes."
const SENTENCE: Range<usize> = 3..64;
/// Recent prompts kept, and the memory that they may take: speakers alternate with Gaia.
const KEPT_CONTEXTS: usize = 16;
const KEPT_BYTES: usize = 512 << 20;
/// Prose has about four bytes a token. A prompt with this many for each token of the window is
/// refused without the time and memory that counting would take.
const MAX_TOKEN_BYTES: usize = 32;

pub struct Engine {
    /// `local:smollm2-360m`.
    backend: String,
    pub capabilities: Capabilities,
    model: Model,
    chat: Chat,
    random: Rng,
    /// The latest is last.
    recent: Vec<Context>,
}

/// A stretch of a reply that is written in one go.
struct Passage<'a> {
    system: &'a str,
    prompt: &'a str,
    /// All of the reply before it, and its own first words.
    opening: &'a str,
    /// It stops at the first end of a sentence in this range of tokens.
    tokens: Range<usize>,
    precise: bool,
}

/// The text that the listener has been sent.
struct Stream<'a> {
    shown: String,
    report: OnProgress<'a>,
}

impl Stream<'_> {
    fn show(&mut self, text: &str) {
        let more = text.strip_prefix(&self.shown).unwrap_or_else(|| {
            (self.report)(Progress::Withdrawn);
            text
        });
        if !more.is_empty() {
            (self.report)(Progress::Text(more.to_owned()));
        }
        text.clone_into(&mut self.shown);
    }
}

// The engine's errors cost one call, and no more.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            remedy: error.hint,
            ..Self::new(FailureKind::Crashed, error.message)
        }
    }
}

impl Engine {
    /// Errors are clauses about the file.
    pub fn load(name: &str, path: &Path, random: Rng) -> Result<Self, Error> {
        let mut file = Gguf::open(path)?;
        let small = file.parameters() < SMALL;
        let model = Model::load(&mut file)?;
        Ok(Self {
            backend: format!("local:{name}"),
            capabilities: Capabilities {
                window: model.window,
                small,
            },
            chat: Chat::new(Vocabulary::read(&file, model.vocabulary())?)?,
            model,
            random,
            recent: Vec::new(),
        })
    }

    fn window(&self) -> usize {
        self.capabilities.window
    }

    pub fn answer(&mut self, call: &Call, report: OnProgress) -> Result<Reply, Failure> {
        let mut stream = Stream {
            shown: String::new(),
            report,
        };
        let mut usage = Usage::default();
        let length = call.length.unwrap_or(DEFAULT_LENGTH) as usize;
        let whole = Passage {
            system: &call.system,
            prompt: &call.prompt,
            opening: call.opening.as_deref().unwrap_or_default(),
            tokens: length..length + MARGIN,
            precise: call.precise,
        };
        if call.sentences.is_empty() {
            self.go_on(&whole, &mut stream, &mut usage)
        } else {
            self.by_sentences(call, &mut stream, &mut usage)
        }
        .map_err(|failure| Failure { usage, ..failure })?;
        Ok(Reply {
            text: stream.shown,
            usage,
            backend: self.backend.clone(),
            ..Reply::default()
        })
    }

    /// A sentence that the model does not begin or finish is taken back, and the others stand.
    fn by_sentences(
        &mut self,
        call: &Call,
        stream: &mut Stream,
        usage: &mut Usage,
    ) -> Result<(), Failure> {
        let mut lapse = None;
        for sentence in &call.sentences {
            let before = stream.shown.clone();
            let passage = Passage {
                system: &call.system,
                prompt: &sentence.prompt,
                opening: &format!("{before}{}", sentence.opening),
                tokens: SENTENCE,
                precise: sentence.precise,
            };
            if let Err(failure) = self.go_on(&passage, stream, usage) {
                if !matches!(failure.kind, FailureKind::Empty | FailureKind::Truncated) {
                    return Err(failure);
                }
                stream.show(&before);
                lapse = Some(failure);
            }
        }
        lapse
            .filter(|_| stream.shown.is_empty())
            .map_or(Ok(()), Err)
    }

    /// Shows the passage's opening, and what follows from it.
    fn go_on(
        &mut self,
        passage: &Passage,
        stream: &mut Stream,
        usage: &mut Usage,
    ) -> Result<(), Failure> {
        // A space belongs to the token after it, which is the model's to choose.
        let opening = text::clean(passage.opening).trim().to_owned();
        let prompt = self.prompt(passage, &opening)?;
        stream.show(&opening);
        let mut context = self.recall(&prompt);
        let unread = &prompt[context.prompt().len()..];
        let scores = self.model.read(&mut context, unread)?;
        usage.input = prompt.len() as u64;
        let written = self.write(passage, &mut context, scores, stream, usage);
        self.keep(context);
        written
    }

    fn prompt(&self, passage: &Passage, opening: &str) -> Result<Vec<u32>, Error> {
        let too_long = |size: String| {
            Error::new(format!(
                "The prompt has {size}, which leaves no room for a reply in the embedded model's window of {} tokens",
                self.window()
            ))
            .hint("Shorten the topic, the persona or the documents, or choose a larger model with --backend.")
        };
        let bytes = passage.system.len() + passage.prompt.len() + opening.len();
        if bytes > self.window() * MAX_TOKEN_BYTES {
            return Err(too_long(format!("{bytes} bytes")));
        }
        let tokens = self.chat.prompt(passage.system, passage.prompt, opening)?;
        if tokens.len() + MARGIN >= self.window() {
            return Err(too_long(format!("{} tokens", tokens.len())));
        }
        Ok(tokens)
    }

    /// Continues the opening that `stream` has shown, and leaves the whole reply shown.
    fn write(
        &mut self,
        passage: &Passage,
        context: &mut Context,
        mut scores: Vec<f32>,
        stream: &mut Stream,
        usage: &mut Usage,
    ) -> Result<(), Failure> {
        let opening = stream.shown.clone();
        let room = self.window() - context.prompt().len();
        let budget = passage.tokens.start.min(room - MARGIN);
        let most = passage.tokens.end.min(room);
        let mut tokens = self.chat.encode(&opening)?;
        let given = tokens.len();
        loop {
            let token = sampler::sample(
                scores,
                &tokens,
                &self.chat.banned,
                passage.precise,
                &mut self.random,
            )
            .ok_or_else(|| {
                Error::new("The model's scores are not numbers")
                    .hint("Its file may be damaged: delete it, and fetch it again.")
            })?;
            usage.output += 1;
            if self.chat.stops_at(token) {
                break;
            }
            tokens.push(token);
            let so_far = text::clean(&format!("{opening}{}", self.chat.decode(&tokens[given..])?));
            let so_far = so_far.trim_start();
            let count = tokens.len() - given;
            let last_chance = count >= most;
            // Within the margin, only an end that takes back nothing will do.
            let end = (count > budget)
                .then(|| sentence::last_end(so_far))
                .flatten()
                .filter(|end| *end > opening.len() && (last_chance || *end >= stream.shown.len()));
            if let Some(end) = end {
                stream.show(&so_far[..end]);
                break;
            }
            if last_chance {
                let cause = format!("The model wrote {count} tokens without finishing a sentence");
                return Err(Failure::new(FailureKind::Truncated, cause));
            }
            stream.show(so_far.trim_end());
            scores = self.model.step(context, token)?;
        }
        if stream
            .shown
            .get(opening.len()..)
            .is_some_and(|added| added.contains(char::is_alphanumeric))
        {
            Ok(())
        } else {
            Err(Failure::new(FailureKind::Empty, "The model said nothing"))
        }
    }

    /// A context that has read as much of `prompt` as any recent one, short of its last token,
    /// which has to be read for its scores.
    fn recall(&self, prompt: &[u32]) -> Context {
        let shared = |context: &Context| {
            context
                .prompt()
                .iter()
                .zip(&prompt[..prompt.len() - 1])
                .take_while(|(a, b)| a == b)
                .count()
        };
        self.recent
            .iter()
            .max_by_key(|context| shared(context))
            .map_or_else(
                || self.model.context(),
                |context| context.prefix(shared(context)),
            )
    }

    fn keep(&mut self, context: Context) {
        self.recent
            .retain(|older| !context.prompt().starts_with(older.prompt()));
        self.recent.push(context.prefix(context.prompt().len()));
        while self.recent.len() > KEPT_CONTEXTS
            || (self.recent.len() > 1
                && self.recent.iter().map(Context::bytes).sum::<usize>() > KEPT_BYTES)
        {
            self.recent.remove(0);
        }
    }
}
