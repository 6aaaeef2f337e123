//! Asking questions in popups, whatever lies behind them: a still screen, or a party that must
//! not stop for the answer.

use super::console::Console;
use super::screen::{Screen, View};
use super::widgets::{Form, Pager};
use crate::error::{Error, Result};

/// The only error is an interruption.
pub trait Dialogs {
    async fn ask<S: Screen>(&mut self, popup: &mut S) -> Result<S::Outcome>;

    async fn tell(&mut self, error: &Error) -> Result<()> {
        self.ask(&mut Pager::error(error)).await.map(drop)
    }

    /// Shows the form once. An interruption hands back what was typed.
    async fn answers<const N: usize>(&mut self, form: &mut Form<N>) -> Result<Option<[String; N]>> {
        self.ask(form).await.map_err(|error| form.handing_back(error))
    }

    /// Shows the form until `accept` takes its answers, or it is left.
    async fn fill<const N: usize, T>(
        &mut self,
        mut form: Form<N>,
        mut accept: impl FnMut([String; N]) -> Result<T>,
    ) -> Result<Option<T>> {
        while let Some(answers) = self.answers(&mut form).await? {
            match accept(answers) {
                Ok(value) => return Ok(Some(value)),
                Err(error) => form.refuse(&error),
            }
        }
        Ok(None)
    }
}

pub struct Backdrop<'a>(pub &'a mut Console, pub &'a mut dyn View);

impl Dialogs for Backdrop<'_> {
    async fn ask<S: Screen>(&mut self, popup: &mut S) -> Result<S::Outcome> {
        self.0.over(self.1, popup).await
    }
}
