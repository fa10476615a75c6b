//! Writing a test file that passed the gates, and confirming it.

use quell_core::FileText;
use quell_core::constraint::{Judged, Outcome, Reason, ReasonCode};
use quell_core::runner::{Status, Toolchain};

use super::AuthoredFile;
use crate::{Error, FindReport, Project};

/// Writes the author's file in a constraint's evidence, if there is one. Quell's own tests have no text there yet.
pub(crate) fn write(
    project: &Project,
    toolchain: &dyn Toolchain,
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
    match project.write_confirmed(toolchain, &authored, None, code.as_bytes(), Status::Passed)? {
        Ok(()) => report.files_written.push(authored.file.path),
        Err(why) => {
            (judged.outcome, judged.reason) =
                (Outcome::Flagged, Some(Reason::new(ReasonCode::NotWritten, why)))
        }
    }
    Ok(())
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
        let on_disk = || std::fs::read(self.root().join(path)).ok();
        if on_disk().as_deref() != before {
            return Ok(Err(format!("{path} changed while Quell ran; run it again")));
        }
        if let Err(error) = self.replace_file(path, bytes) {
            return Ok(Err(format!("cannot write {path}: {error}")));
        }
        let doubt = toolchain.run_cold(std::slice::from_ref(path)).map(|results| {
            let is_confirmed = |test: &_| {
                results.iter().any(|result| result.test == *test && result.status == wanted)
            };
            let test = authored.tests.iter().find(|test| !is_confirmed(test))?;
            let own =
                results.iter().find(|result| result.test == *test || result.test.name.is_empty());
            Some(format!(
                "an ordinary run of {path} did not confirm {}: {}",
                test.name,
                own.map_or("it was not run", |result| &result.message)
            ))
        });
        if doubt != Ok(None) && on_disk().as_deref() == Some(bytes) {
            before
                .map_or_else(|| self.remove_file(path), |before| self.replace_file(path, before))
                .map_err(Error::io("restore", path))?;
        }
        Ok(doubt?.map_or(Ok(()), Err))
    }
}
