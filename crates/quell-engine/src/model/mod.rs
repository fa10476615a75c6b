//! A language model behind an OpenAI-compatible endpoint. What it writes is never trusted.

mod chat;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use quell_core::Cancel;
use serde_json::{Value, json};
use ureq::http::Uri;

pub(crate) use chat::{Brief, Chat};

use crate::Error;

const MAX_REPLY_BYTES: u64 = 1 << 20;
const MAX_REPLY_TOKENS: u32 = 1000;
/// After this many failures in a row, the endpoint is left alone for the rest of the run.
const MAX_FAILURES: usize = 3;

/// Where a model is, and how much it may be used. It has no `Debug`, so that the key cannot be logged.
#[derive(Clone)]
pub struct ModelSettings {
    /// Such as `http://localhost:11434/v1`.
    pub url: String,
    pub name: String,
    pub key: Option<String>,
    /// For one opened project.
    pub max_calls: usize,
    pub timeout: Duration,
}

pub(crate) struct Model {
    settings: ModelSettings,
    agent: ureq::Agent,
    calls: AtomicUsize,
    failures: AtomicUsize,
}

impl Model {
    pub(crate) fn new(settings: &ModelSettings) -> Result<Self, Error> {
        // The address may hold a password, so no message repeats it.
        let uri = settings
            .url
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| {
            Error::usage(
                "the model's address is not an http or https URL",
                "Give the root of its API, such as http://localhost:11434/v1.",
            )
        })?;
        let mut config = ureq::Agent::config_builder()
            .timeout_global(Some(settings.timeout))
            .max_redirects(0)
            .http_status_as_error(false);
        if matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            config = config.proxy(None);
        }
        Ok(Self {
            settings: settings.clone(),
            agent: config.build().into(),
            calls: AtomicUsize::new(0),
            failures: AtomicUsize::new(0),
        })
    }

    /// The model's next message, or why there is none.
    fn ask(&self, messages: &[Value], cancel: &Cancel) -> Result<String, String> {
        if self.failures.load(Ordering::Relaxed) >= MAX_FAILURES {
            return Err(format!("it was not asked, after failing {MAX_FAILURES} times in a row"));
        }
        if self.calls.fetch_add(1, Ordering::Relaxed) >= self.settings.max_calls {
            return Err(format!(
                "it was not asked, as the limit of {} calls is reached",
                self.settings.max_calls
            ));
        }
        let body = json!({"model": self.settings.name, "messages": messages, "max_tokens": MAX_REPLY_TOKENS});
        let (agent, settings) = (self.agent.clone(), self.settings.clone());
        let (sender, receiver) = mpsc::channel();
        // On a thread of its own, so that a slow reply does not hold up a cancellation.
        thread::spawn(move || sender.send(post(&agent, &settings, &body)));
        let reply = loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Ok(reply) => break reply,
                Err(RecvTimeoutError::Timeout) if !cancel.is_cancelled() => {}
                Err(_) => return Err("the call was cancelled".to_owned()),
            }
        };
        match &reply {
            Ok(_) => self.failures.store(0, Ordering::Relaxed),
            Err(_) => _ = self.failures.fetch_add(1, Ordering::Relaxed),
        }
        let key = self.settings.key.as_deref().filter(|key| !key.is_empty());
        reply.and_then(|text| match key {
            Some(key) if text.contains(key) => {
                Err("its reply held the key, and was dropped".to_owned())
            }
            _ => Ok(text),
        })
    }
}

/// Failures are told in our own words, since a server's may quote the key.
fn post(agent: &ureq::Agent, settings: &ModelSettings, body: &Value) -> Result<String, String> {
    let root = settings.url.trim_end_matches('/').trim_end_matches("/chat/completions");
    let mut request = agent.post(format!("{root}/chat/completions"));
    if let Some(key) = &settings.key {
        request = request.header("Authorization", format!("Bearer {key}"));
    }
    let explain = |error: ureq::Error| match error {
        ureq::Error::Timeout(_) => {
            format!("it gave no answer within {} s", settings.timeout.as_secs())
        }
        ureq::Error::Io(error) => format!("it cannot be reached: {}", error.kind()),
        ureq::Error::Json(_) | ureq::Error::BodyExceedsLimit(_) => {
            "its reply is not a chat completion".to_owned()
        }
        _ => "it cannot be reached".to_owned(),
    };
    let mut response = request.send_json(body).map_err(explain)?;
    if !response.status().is_success() {
        return Err(format!("it answered {}", response.status()));
    }
    let reply: Value =
        response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_json().map_err(explain)?;
    let content = reply["choices"][0]["message"]["content"].as_str();
    content.map(str::to_owned).ok_or_else(|| "its reply is not a chat completion".to_owned())
}
