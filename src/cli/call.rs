//! `gaia-party __call`: bare calls to the chosen back end, with no party around them. The
//! evaluation in `benches/discussion` makes its baselines with it.

use std::io;

use serde_json::json;

use super::{Global, block_on, output};
use crate::backend::{Backends, Spec};
use crate::call::{Access, Call};
use crate::error::{Context, Exit, Result};

/// Reads one `Call` a line, and prints `{"reply": …}` or `{"failure": …}` for each.
pub fn run(global: &Global) -> Result<Exit> {
    let workspace = global.workspace()?;
    let spec = workspace.default_backend()?;
    let mut backends = workspace.backends()?;
    block_on(async {
        let answered = answer(&mut backends, &spec).await;
        backends.close().await;
        answered
    })
}

async fn answer(backends: &mut Backends, spec: &Spec) -> Result<Exit> {
    for line in io::stdin().lines() {
        let line = line.context("Cannot read the call")?;
        let call: Call = Call {
            access: Access::Discussion,
            teammate: false,
            ..serde_json::from_str(&line).context("Cannot read the call")?
        };
        let outcome = backends.call(spec, &call, &mut drop).await;
        output::line(match outcome {
            Ok(reply) => json!({ "reply": reply }),
            Err(failure) => json!({ "failure": failure }),
        })?;
    }
    Ok(Exit::Done)
}
