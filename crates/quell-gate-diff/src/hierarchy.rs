//! Which classes inherit from which, so that a broader error type can be told from another one.

use quell_core::test_model::TestReader;
use rayon::prelude::*;

use crate::source::terms::words;
use crate::versions::Versions;

/// How far up a hierarchy is followed.
const MAX_ANCESTORS: usize = 12;

/// Each class of the project with one of its bases.
pub(crate) struct Hierarchy(Vec<(String, String)>);

impl Hierarchy {
    pub fn read(versions: &Versions) -> Self {
        let files = versions.after.files;
        let code = files
            .paths()
            .par_iter()
            .filter(|path| versions.readers.iter().any(|reader| reader.is_written_in(path)));
        Self(code.filter_map(|path| files.read(path)).flat_map_iter(|text| bases(&text)).collect())
    }

    /// What `name` inherits from, in the project's code and then among the built-in errors.
    pub fn ancestors(&self, name: &str, reader: &dyn TestReader) -> Vec<String> {
        let mut lineage = vec![name.to_owned()];
        for next in 0..MAX_ANCESTORS {
            let Some(class) = lineage.get(next).cloned() else { break };
            let own =
                self.0.iter().filter(|(known, _)| *known == class).map(|(_, base)| base.as_str());
            lineage.extend(own.chain(reader.dialect().base_of_error(&class)).map(str::to_owned));
        }
        lineage.split_off(1)
    }
}

fn bases(text: &str) -> Vec<(String, String)> {
    let mut bases = Vec::new();
    for (at, keyword) in text.match_indices("class ") {
        let mut names =
            words(text[at + keyword.len()..].split(['{', '#', '\n']).next().unwrap_or_default());
        let class = names.next().unwrap_or_default();
        bases.extend(
            names
                .filter(|base| base.starts_with(char::is_uppercase))
                .map(|base| (class.to_owned(), base.to_owned())),
        );
    }
    bases
}
