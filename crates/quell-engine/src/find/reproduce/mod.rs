//! `reproduce`: from a bug report to a test that fails until the bug is fixed.

mod inquiry;

use std::path::PathBuf;

use quell_extract::{Codebase, FunctionId};

use self::inquiry::Inquiry;
use super::{FindReport, Mode, Notice};
use crate::languages::LANGUAGES;
use crate::project::Scope;
use crate::{Error, Event, Project, Stage};

const MAX_REPORT_BYTES: usize = 64 << 10;
const MATCHES_SHOWN: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct ReproduceOptions {
    /// The bug in words, or a traceback.
    pub report: String,
    /// The source file or folder that it is in.
    pub file: Option<PathBuf>,
    pub write: bool,
}

impl Project {
    /// The report has one `BUG_REPRO` constraint, proven or written if the bug was reproduced and flagged if not.
    /// When no one function could be told, it has only a notice that says so.
    pub fn reproduce(
        &self,
        options: &ReproduceOptions,
        progress: &(dyn Fn(Event) + Sync),
    ) -> Result<FindReport, Error> {
        let text = options.report.trim();
        if text.is_empty() || text.len() > MAX_REPORT_BYTES {
            let problem = if text.is_empty() {
                "the bug's description is empty"
            } else {
                "the bug's description is longer than 64 KiB"
            };
            return Err(Error::usage(
                problem,
                "Describe it as in \"split_total(10, 4) returns 2 but should be 2.5\", or paste its traceback.",
            ));
        }
        self.in_parallel(|| {
            progress(Event::Started { stage: Stage::Reading, steps: None });
            let scope = Scope::new(self, options.file.as_slice(), None)?;
            self.check_has_sources(&scope)?;
            let mut report = FindReport {
                mode: if options.write { Mode::Fix } else { Mode::DryRun },
                ..FindReport::default()
            };
            let codebases: Vec<Codebase> = LANGUAGES
                .iter()
                .map(|&language| self.read_codebase(language, &scope, &mut Vec::new()))
                .collect();
            report.files_read = codebases.iter().map(|codebase| codebase.files.len()).sum();
            match culprit(&codebases, text, &scope) {
                Ok((codebase, function)) => {
                    let test_file = codebase
                        .language
                        .test_file_for(&codebase.files[function.file].module, self.files());
                    Inquiry { project: self, codebase, function, report: text, test_file }
                        .run(&mut report, progress)?;
                }
                Err(message) => report.notices.push(Notice { file: None, message }),
            }
            Ok(report)
        })
    }
}

/// The one function that a report is about.
fn culprit<'c>(
    codebases: &'c [Codebase],
    report: &str,
    scope: &Scope,
) -> Result<(&'c Codebase, FunctionId), String> {
    let named = |codebase| {
        quell_extract::suspects(codebase, report, |path| scope.has_file(path))
            .into_iter()
            .map(move |(naming, id)| (naming, codebase, id))
    };
    let mut suspects: Vec<_> = codebases.iter().flat_map(named).collect();
    let clearest = suspects.iter().map(|(naming, ..)| *naming).min();
    suspects.retain(|(naming, ..)| Some(*naming) == clearest);
    let place = |&(_, codebase, id): &(_, &Codebase, FunctionId)| {
        format!(
            "\n{}:{}  {}",
            codebase.files[id.file].text.path,
            codebase.function(id).line,
            codebase.display_name(id)
        )
    };
    match suspects[..] {
        [] => {
            Err("the description names no function of the project that a test can call".to_owned())
        }
        [(_, codebase, function)] => Ok((codebase, function)),
        _ => Err(format!(
            "{} functions match; name the class, or the file with --file{}",
            suspects.len(),
            suspects.iter().take(MATCHES_SHOWN).map(place).collect::<String>()
        )),
    }
}
