//! `cmd:`: any program, with the prompt on its stdin and the reply on its stdout.

use std::ops::ControlFlow;
use std::path::PathBuf;

use async_trait::async_trait;
use tokio::process::Command;

use super::attempt::{self, Limit, Outcome, Reporter};
use super::process::{self, Pipe};
use super::wire::Progress;
use crate::backend::{Backend, Health, Options, model_size, nesting};
use crate::call::{Call, Capabilities, Failure, FailureKind, Reply};

#[derive(Debug)]
pub struct UserCommand {
    pub program: PathBuf,
    arguments: Vec<String>,
    project: PathBuf,
    capabilities: Capabilities,
    is_party: bool,
}

impl UserCommand {
    pub fn find(words: &[String], options: &Options) -> Result<Self, Failure> {
        let project = &options.project;
        let name = words.first().map_or("", String::as_str);
        let program = which::which_in(name, std::env::var_os("PATH"), project).map_err(|_| {
            // Only the name of a variable that was meant for a shell is safe to repeat.
            let shown = name.split_inclusive('=').next().unwrap_or(name);
            Failure::new(FailureKind::Setup, format!("Cannot find a program '{shown}' to run"))
                .remedy(
                    "cmd: runs without a shell. Name an executable on PATH, or give its path \
                     from the project's folder, as in cmd:./speak.sh.",
                )
        })?;
        Ok(Self {
            program,
            arguments: words[1..].to_vec(),
            project: project.to_owned(),
            capabilities: options.adjust(model_size::PROGRAM),
            is_party: options.is_party,
        })
    }

    pub fn start(&self) -> Command {
        let mut command = process::foreign(&self.program, &self.project);
        command.args(&self.arguments).envs(self.is_party.then_some((nesting::MARK, "1")));
        command
    }
}

#[async_trait(?Send)]
impl Backend for UserCommand {
    async fn prepare(
        &mut self,
        _: &mut Reporter<'_>,
        _: Limit<'_>,
    ) -> Result<Capabilities, Failure> {
        Ok(self.capabilities)
    }

    async fn examine(&self) -> Result<Health, Failure> {
        Ok(Health::new(self.program.display().to_string()))
    }

    async fn ask(&mut self, call: &Call, reporter: &mut Reporter<'_>, limit: Limit<'_>) -> Outcome {
        let mut command = self.start();
        command
            .env("GAIA_PARTY_SPEAKER", &call.speaker)
            .env("GAIA_PARTY_TASK", &call.task)
            .env("GAIA_PARTY_ROUND", call.round.to_string());
        match &call.story {
            Some(story) => command
                .env("GAIA_PARTY_STORY", &story.key)
                .env("GAIA_PARTY_STORY_FILE", &story.file),
            None => command.env_remove("GAIA_PARTY_STORY").env_remove("GAIA_PARTY_STORY_FILE"),
        };
        let prompt = format!("{}\n\n{}", call.system, call.prompt);
        let mut decoder = encoding_rs::UTF_8.new_decoder();
        let mut text = String::new();
        let mut sink = |pipe: Pipe, bytes: &[u8]| {
            if pipe == Pipe::Stdout {
                let known = text.len();
                text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
                let _ = decoder.decode_to_string(bytes, &mut text, bytes.is_empty());
                reporter.send(Progress::Text(text[known..].to_owned()));
            }
            if reporter.overflowed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let input = prompt.trim_start_matches('\n').as_bytes();
        let ended =
            process::run(command, input, limit, &mut sink).await?.ok_or_else(attempt::too_long)?;
        if !ended.status.success() {
            return Err(ended.crash("The command").into());
        }
        Ok(Reply { text, ..Reply::default() })
    }
}
