//! The user's choice of a language model. It comes from flags and the environment, never from a project's files.

use std::time::Duration;

use anyhow::{Result, bail};
use quell_engine::ModelSettings;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Language model (off by default; a key goes in QUELL_MODEL_KEY)")]
#[group(id = "model_flags")]
pub struct Flags {
    /// An OpenAI-compatible API, such as http://localhost:11434/v1. Functions' source is sent to it
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "QUELL_MODEL_URL",
        hide_env_values = true
    )]
    model_url: Option<String>,
    /// The model's name at that API
    #[arg(long, global = true, value_name = "NAME", env = "QUELL_MODEL", hide_env_values = true)]
    model: Option<String>,
    /// The most calls in one run
    #[arg(long, global = true, value_name = "N", default_value_t = 30)]
    model_calls: usize,
    /// How long to wait for each reply
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..=3600))]
    model_timeout: u64,
}

impl Flags {
    pub fn settings(&self) -> Result<Option<ModelSettings>> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let Some(url) = given(&self.model_url) else { return Ok(None) };
        let Some(name) = given(&self.model) else {
            bail!(
                "the model's address is set, and its name is not\nGive it with --model or QUELL_MODEL."
            );
        };
        let key = given(&std::env::var("QUELL_MODEL_KEY").ok().map(|key| key.trim().to_owned()));
        Ok(Some(ModelSettings {
            url,
            name,
            key,
            max_calls: self.model_calls,
            timeout: Duration::from_secs(self.model_timeout),
        }))
    }
}
