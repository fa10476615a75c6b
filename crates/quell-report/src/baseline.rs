//! The findings that a project has accepted for now. Users commit this file, so it is versioned.

use std::collections::BTreeMap;

use quell_core::finding::Finding;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("it is not a baseline: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it has version {0}, and this Quell reads version {VERSION}")]
    OtherVersion(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    /// By command, then file, then id. The text beside an id is only for the file's reviewers.
    known: BTreeMap<String, BTreeMap<String, BTreeMap<String, String>>>,
}

/// A finding or a gap. It has no line, so that a baseline survives edits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub file: String,
    pub id: String,
    pub summary: String,
}

impl From<&Finding> for Entry {
    fn from(finding: &Finding) -> Self {
        let summary =
            format!("{}: {}", finding.rule.id, finding.test.as_ref().unwrap_or(&finding.message));
        Self { file: finding.file.clone(), id: finding.id.clone(), summary }
    }
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, known: BTreeMap::new() }
    }
}

impl Baseline {
    pub fn parse(json: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Header>(json)?.version {
            VERSION => Ok(serde_json::from_str(json)?),
            other => Err(BaselineError::OtherVersion(other)),
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a baseline is plain data") + "\n"
    }

    pub fn knows(&self, command: &str, entry: &Entry) -> bool {
        let ids = self.known.get(command).and_then(|files| files.get(&entry.file));
        ids.is_some_and(|ids| ids.contains_key(&entry.id))
    }

    /// Replaces what `command` knew about the files that it has just judged.
    pub fn update(&mut self, command: &str, entries: &[Entry], was_judged: impl Fn(&str) -> bool) {
        let files = self.known.entry(command.to_owned()).or_default();
        files.retain(|file, _| !was_judged(file));
        for Entry { file, id, summary } in entries.iter().cloned() {
            files.entry(file).or_default().insert(id, summary);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(file: &str, id: &str) -> Entry {
        Entry { file: file.into(), id: id.into(), summary: "why".into() }
    }

    #[test]
    fn an_update_keeps_other_files_and_other_commands() {
        let (a, b) = (entry("a.py", "1"), entry("b.py", "2"));
        let mut baseline = Baseline::default();
        baseline.update("find", &[a.clone(), b.clone()], |_| true);
        baseline.update("audit", std::slice::from_ref(&a), |_| true);
        baseline.update("find", &[], |file| file == "a.py");
        let baseline = Baseline::parse(&baseline.json()).unwrap();
        assert!(!baseline.knows("find", &a));
        assert!(baseline.knows("find", &b) && baseline.knows("audit", &a));
    }

    #[test]
    fn version_1_stays_readable_and_a_later_one_is_refused() {
        let saved = "\u{feff}{\"version\": 1,\r\n\"known\": {\"find\": {\"a.py\": {\"1\": \"\"}}}}";
        assert!(Baseline::parse(saved).unwrap().knows("find", &entry("a.py", "1")));
        let later = Baseline::parse(r#"{"version": 2, "known": []}"#);
        assert!(matches!(later, Err(BaselineError::OtherVersion(2))));
    }
}
