//! The names that lines of source define, in any of the languages, going by their words alone.

use super::terms::words;

/// The words that come before a name where it is defined.
const DEFINERS: [&str; 10] =
    ["def", "class", "function", "const", "let", "var", "interface", "trait", "enum", "async"];

pub(super) fn defined_names(line: &str) -> impl Iterator<Item = &str> {
    let code = line.trim();
    let code = if code.starts_with(['#', '*', '/']) { "" } else { code };
    let after_definer = words(code)
        .zip(words(code).skip(1))
        .filter(|(before, _)| DEFINERS.contains(before))
        .map(|(_, name)| name);
    // A JavaScript method, or a function kept in a property.
    let is_method = code.ends_with('{') && !code.starts_with(['}', ')']) && code.contains('(');
    let method = code
        .split(['(', ':', '='])
        .next()
        .filter(|_| is_method)
        .and_then(|head| words(head).last());
    // A variable counts only at the top level, where tests can import it.
    let is_local = line.starts_with([' ', '\t'])
        && ["const ", "let ", "var "].iter().any(|word| code.starts_with(word));
    let export = line
        .split_once(" = ")
        .and_then(|(name, _)| name.trim_start_matches("module.").strip_prefix("exports."));
    after_definer.chain(method).chain(export).filter(move |_| !is_local)
}

/// The names that a line defines, or still offers by importing or assigning them.
pub(super) fn kept_names(line: &str) -> impl Iterator<Item = &str> {
    let offers = ["from ", "import ", "export ", "module.exports", "exports."]
        .iter()
        .any(|start| line.starts_with(start));
    let assigned = line.split_once(" = ").map(|(name, _)| name).filter(|name| !name.contains(' '));
    defined_names(line).chain(words(line).filter(move |_| offers)).chain(assigned)
}
