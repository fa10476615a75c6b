//! Lowering a project's files.

use quell_core::source::Module;
use quell_core::{FileRole, FileText, Language, Value};
use quell_extract::{Codebase, Samples, SourceFile};
use rayon::prelude::*;

use super::{Project, Scope};
use crate::Notice;

impl Project {
    pub(crate) fn paths_with_role(&self, language: &dyn Language, role: FileRole) -> Vec<&str> {
        let paths = self.files().paths().iter().map(String::as_str);
        paths.filter(|path| language.role(path) == Some(role)).collect()
    }

    /// Every source file of a language, since callers and parents may lie outside the scope.
    /// Files in scope that cannot be read whole are named in `notices`.
    pub(crate) fn read_codebase(
        &self,
        language: &'static dyn Language,
        scope: &Scope,
        notices: &mut Vec<Notice>,
    ) -> Codebase {
        let mut paths = self.paths_with_role(language, FileRole::Source);
        if !paths.iter().any(|path| scope.has_file(path)) {
            paths.clear();
        }
        let lower = |path: &&str| -> Result<(FileText, Module), String> {
            let text = self.files().read(path).ok_or("it cannot be read")?;
            let module =
                language.lower(path, &text, self.files()).map_err(|error| error.to_string())?;
            Ok((FileText::new(*path, text), module))
        };
        let lowered: Vec<_> = paths.par_iter().map(lower).collect();
        let (mut texts, mut modules) = (Vec::new(), Vec::new());
        for (path, result) in paths.iter().zip(lowered) {
            let problem = match result {
                Ok((text, module)) => {
                    let unread = module.unread_lines.first().map(|line| {
                        format!("cannot be parsed at line {line}; constraints there are missed")
                    });
                    texts.push(text);
                    modules.push(module);
                    unread
                }
                Err(why) => Some(format!("was skipped: {why}")),
            };
            notices.extend(
                problem
                    .filter(|_| scope.has_file(path))
                    .map(|message| Notice::about(path, message)),
            );
        }
        language.link(&mut modules, self.files());
        Codebase::new(
            language,
            texts
                .into_iter()
                .zip(modules)
                .map(|(text, module)| SourceFile { text, module })
                .collect(),
        )
    }

    pub(crate) fn read_samples(&self, codebase: &Codebase) -> Samples {
        let language = codebase.language;
        let paths: Vec<&String> =
            self.files().paths().iter().filter(|path| language.role(path).is_some()).collect();
        let of_file = |path: &&String| {
            self.files().read(path).map(|text| language.samples(path, &text, self.files()))
        };
        let values: Vec<Value> = paths.par_iter().filter_map(of_file).flatten_iter().collect();
        Samples::new(codebase, &values)
    }
}
