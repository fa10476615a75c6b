//! Writing a test file that passed the gates, and confirming it.

use quell_core::FileText;
use quell_core::constraint::{Judged, Outcome, Reason, ReasonCode};
use quell_core::runner::{Status, Toolchain};

use super::AuthoredFile;
use crate::find::company::Company;
use crate::find::confirming::doubt_about;
use crate::{Error, FindReport, Project};

/// Writes the author's file in a constraint's evidence, if there is one. Quell's own tests have no text there yet.
pub(in crate::find) fn write(
    project: &Project,
    toolchain: &dyn Toolchain,
    company: &mut Company,
    judged: &mut Judged,
    report: &mut FindReport,
) -> Result<(), Error> {
    let authored = judged
        .evidence
        .iter()
        .find_map(|evidence| evidence.caught_by.as_ref().zip(evidence.test_code.as_ref()));
    let Some((test, code)) = authored else { return Ok(()) };
    let authored = AuthoredFile {
        file: FileText::new(&test.file, code.as_str()),
        tests: judged.tests.clone(),
    };
    let confirmed =
        project.write_confirmed(toolchain, &authored, None, code.as_bytes(), Status::Passed);
    let written = match confirmed {
        Ok(Ok(())) => keep_if_harmless(project, company, &authored)?,
        Err(error @ Error::Io { .. }) => {
            report.runner_errors.push(error.to_string());
            Err(error.to_string())
        }
        refused => refused?,
    };
    match written {
        Ok(()) => report.files_written.push(authored.file.path),
        Err(why) => {
            (judged.outcome, judged.reason) =
                (Outcome::Flagged, Some(Reason::new(ReasonCode::NotWritten, why)))
        }
    }
    Ok(())
}

fn keep_if_harmless(
    project: &Project,
    company: &mut Company,
    authored: &AuthoredFile,
) -> Result<Result<(), String>, Error> {
    let FileText { path, text } = &authored.file;
    let take_back = || project.take_back(path, text.as_bytes(), None);
    let refused = company.sift(1, &mut |wanted| {
        if wanted.is_empty() {
            return take_back().map(|_| Vec::new());
        }
        if !project.root().join(path).exists() {
            project.replace_file(path, text.as_bytes()).map_err(Error::io("write", path))?;
        }
        Ok(authored.tests.iter().map(|test| (0, test.clone())).collect())
    });
    if refused.is_err() {
        take_back()?;
    }
    Ok(refused?.pop().map_or(Ok(()), |(_, why)| Err(why)))
}

impl Project {
    /// Replaces `before` by `bytes`, and takes that back unless an ordinary run ends each new test as `wanted`.
    pub(crate) fn write_confirmed(
        &self,
        toolchain: &dyn Toolchain,
        authored: &AuthoredFile,
        before: Option<&[u8]>,
        bytes: &[u8],
        wanted: Status,
    ) -> Result<Result<(), String>, Error> {
        let path = &authored.file.path;
        if std::fs::read(self.root().join(path)).ok().as_deref() != before {
            return Ok(Err(format!("{path} changed while Quell ran; run it again")));
        }
        self.replace_file(path, bytes).map_err(Error::io("write", path))?;
        let doubt = toolchain.run_cold(std::slice::from_ref(path)).map(|results| {
            authored.tests.iter().find_map(|test| doubt_about(test, wanted, results.iter()))
        });
        if doubt != Ok(None) {
            self.take_back(path, bytes, before)?;
        }
        Ok(doubt?.map_or(Ok(()), Err))
    }
}
