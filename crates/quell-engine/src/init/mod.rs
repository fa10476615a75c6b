//! Adding Quell to a repository's CI, git hooks and coding agent, without losing what is there.

mod agent;
mod pre_commit;

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::Error;

const BOM: &str = "\u{feff}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Integration {
    /// A GitHub workflow that gates pull requests. It installs Quell from this git URL, or else
    /// from the one in the repository variable `QUELL_GIT_URL`.
    Workflow {
        source: Option<String>,
    },
    PreCommit,
    /// Claude Code's Stop hook.
    AgentHook,
    Mcp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Created,
    Extended,
    /// Quell was already there.
    Kept,
}

impl Integration {
    /// Its file, from the repository's root.
    pub fn path(&self) -> &'static str {
        match self {
            Self::Workflow { .. } => ".github/workflows/quell.yml",
            Self::PreCommit => ".pre-commit-config.yaml",
            Self::AgentHook => ".claude/settings.json",
            Self::Mcp => ".mcp.json",
        }
    }

    /// The text with Quell in it, or `None` if it has Quell already. An error says what is wrong.
    fn add_to(&self, text: &str) -> Result<Option<String>, String> {
        match self {
            Self::Workflow { source } if text.trim().is_empty() => {
                let source = source.as_deref().unwrap_or("${{ vars.QUELL_GIT_URL }}");
                let quoted = serde_json::Value::from(source).to_string();
                Ok(Some(include_str!("workflow.yml").replace("__SOURCE__", &quoted)))
            }
            Self::Workflow { .. } if text.contains("quell") => Ok(None),
            Self::Workflow { .. } => Err("it holds some other workflow".to_owned()),
            Self::PreCommit => pre_commit::add_hook(text),
            Self::AgentHook => agent::add_stop_hook(text),
            Self::Mcp => agent::add_server(text),
        }
    }
}

/// Adds the integrations to the repository at `root`. If one file cannot be merged, none is written.
pub fn add(root: &Path, integrations: &[Integration]) -> Result<Vec<Change>, Error> {
    let plans = integrations.iter().map(|integration| plan(root, integration));
    let plans: Vec<_> = plans.collect::<Result<_, _>>()?;
    for (integration, (_, text)) in integrations.iter().zip(&plans) {
        if let Some(text) = text {
            crate::write_whole(&root.join(integration.path()), text.as_bytes())
                .map_err(Error::io("write", integration.path()))?;
        }
    }
    Ok(plans.into_iter().map(|(change, _)| change).collect())
}

fn plan(root: &Path, integration: &Integration) -> Result<(Change, Option<String>), Error> {
    let path = integration.path();
    let (change, saved) = match fs::read_to_string(root.join(path)) {
        Ok(saved) => (Change::Extended, saved),
        Err(error) if error.kind() == ErrorKind::NotFound => (Change::Created, String::new()),
        Err(error) => return Err(Error::io("read", path)(error)),
    };
    let (bom, text) = saved.split_at(if saved.starts_with(BOM) { BOM.len() } else { 0 });
    let merged = integration.add_to(text).map_err(|cause| {
        let advice = "No file was changed. Put that right, then run the command again.";
        Error::usage(format!("cannot add Quell to {path}: {cause}"), advice)
    })?;
    Ok(merged.map_or((Change::Kept, None), |merged| (change, Some(bom.to_owned() + &merged))))
}

/// `lines` with the line ending that `text` uses.
fn with_newlines_of(text: &str, lines: &str) -> String {
    lines.replace('\n', quell_core::newline_of(text))
}
