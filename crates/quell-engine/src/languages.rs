//! The languages that this build knows.

use quell_core::Language;
use quell_core::test_model::TestReader;

pub(crate) const LANGUAGES: &[&dyn Language] = &[
    #[cfg(feature = "python")]
    &quell_lang_python::Python,
    #[cfg(feature = "javascript")]
    &quell_lang_js::JavaScript,
    #[cfg(feature = "php")]
    &quell_lang_php::Php,
];

/// The test readers of every language, as `quell-gate-diff` takes them.
pub fn test_readers() -> Vec<&'static dyn TestReader> {
    LANGUAGES.iter().map(|&language| language as &dyn TestReader).collect()
}

/// Whether some language reads the file, in any role.
pub(crate) fn is_code(path: &str) -> bool {
    LANGUAGES.iter().any(|language| language.role(path).is_some())
}
