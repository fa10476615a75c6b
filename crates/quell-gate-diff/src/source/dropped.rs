//! The names and phrases that a change took out of the source, as when an option or a call goes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edit;
use super::terms::{QUOTES, code_lines, fold, pieces, terms};

const RETIRING: [&str; 6] = ["remove", "removed", "removes", "drop", "dropped", "drops"];

/// A name that the source uses less than it did, or in other files.
#[derive(Default)]
pub(crate) struct Dropped {
    /// As the source wrote it.
    pub spelling: String,
    /// In how many separate places it was removed. Imports do not count, and documents do.
    pub places: usize,
    /// The folded names of the files that no longer have it.
    pub left_files: Vec<String>,
    /// Whether it was written elsewhere as often as it was removed.
    pub has_moved: bool,
    /// Whether none of the changed files has it any more.
    pub is_gone: bool,
    /// Whether it was removed along with a notice of deprecation, or a document now says that it was.
    pub is_retired: bool,
}

#[derive(Default)]
pub(super) struct Removals {
    /// By folded name.
    pub names: FxHashMap<String, Dropped>,
    /// The words of those names that no name has any more, each with one name that had it.
    pub words: FxHashMap<String, String>,
    /// The words that the source has several times fewer of, and on which the documents changed.
    pub documented: FxHashSet<String>,
    /// The removed lines of each file, and what it holds now.
    texts: Vec<(String, String)>,
}

impl Removals {
    pub fn read(code: &[Edit], documents: &[Edit]) -> Self {
        let mut all = Self::default();
        let (mut remaining, mut balance) = (FxHashSet::default(), FxHashMap::default());
        for edit in code {
            let (removed, added) = changed_lines(edit, code_lines);
            let spellings: FxHashSet<&str> = code_lines(&edit.new).flat_map(terms).collect();
            let has: FxHashSet<String> = spellings.iter().copied().map(fold).collect();
            for run in &removed {
                let is_deprecated = run.iter().any(|line| line.to_lowercase().contains("deprecat"));
                for (term, is_import) in terms_of_run(run) {
                    let folded = fold(term);
                    let entry = all.names.entry(folded.clone()).or_default();
                    entry.spelling = term.to_owned();
                    entry.is_retired |= is_deprecated;
                    entry.places += usize::from(!is_import);
                    entry.left_files.extend((!has.contains(&folded)).then(|| fold(edit.stem())));
                }
            }
            let removed = removed.concat();
            for (lines, step) in [(&removed, -1), (&added, 1)] {
                for term in lines.iter().flat_map(|line| terms(line)) {
                    *balance.entry(fold(term)).or_insert(0) += step;
                }
            }
            all.texts.push((removed.join("\n"), edit.new.clone()));
            remaining.extend(has);
            remaining.extend(spellings.into_iter().flat_map(pieces));
        }
        for (term, entry) in &mut all.names {
            (entry.has_moved, entry.is_gone) = (balance[term] >= 0, !remaining.contains(term));
        }
        let mut words: FxHashMap<String, i32> = FxHashMap::default();
        for (term, entry) in &all.names {
            let own = pieces(&entry.spelling).into_iter().filter(|word| word != term);
            own.chain([term.clone()])
                .for_each(|word| *words.entry(word).or_default() += balance[term]);
        }
        for (removed, added) in documents.iter().map(|edit| changed_lines(edit, str::lines)) {
            let written = removed.iter().flatten().chain(&added).flat_map(|line| terms(line));
            let written = written.flat_map(|term| pieces(term).into_iter().chain([fold(term)]));
            all.documented
                .extend(written.filter(|word| words.get(word).is_some_and(|net| *net < -1)));
            for (term, _) in removed.iter().flat_map(|run| terms_of_run(run)) {
                all.names.entry(fold(term)).and_modify(|entry| entry.places += 1);
            }
            let tells_of_removal =
                |line: &&str| terms(line).any(|term| RETIRING.contains(&fold(term).as_str()));
            for term in added.into_iter().filter(tells_of_removal).flat_map(terms) {
                all.names.entry(fold(term)).and_modify(|entry| entry.is_retired = true);
            }
        }
        let gone = all.names.values().filter(|entry| entry.is_gone && entry.places > 1);
        all.words = gone
            .flat_map(|entry| {
                pieces(&entry.spelling).into_iter().map(|word| (word, entry.spelling.clone()))
            })
            .filter(|(word, _)| !remaining.contains(word))
            .collect();
        all
    }

    /// Whether some file had these words on a line that was removed, and has them no more.
    pub fn has_phrase(&self, phrase: &str) -> bool {
        self.texts.iter().any(|(removed, now)| removed.contains(phrase) && !now.contains(phrase))
    }
}

/// The runs of removed lines, and the added lines. A line in which only strings or one name changed
/// is neither, for that is how code is broken and not how it is removed.
fn changed_lines<'e, Lines: Iterator<Item = &'e str>>(
    edit: &'e Edit,
    lines: impl Fn(&'e str) -> Lines,
) -> (Vec<Vec<&'e str>>, Vec<&'e str>) {
    let mut surplus: FxHashMap<&str, i32> = FxHashMap::default();
    lines(&edit.new).for_each(|line| *surplus.entry(line).or_default() += 1);
    let (mut removed, mut run) = (Vec::new(), Vec::new());
    for line in lines(&edit.old) {
        match surplus.get_mut(line).filter(|left| **left > 0) {
            Some(left) => {
                *left -= 1;
                removed.extend((!run.is_empty()).then(|| std::mem::take(&mut run)));
            }
            None => run.push(line),
        }
    }
    removed.push(run);
    let mut added: Vec<&str> =
        surplus.into_iter().flat_map(|(line, left)| (0..left).map(move |_| line)).collect();
    let outlines_of = |lines: &[&'e str]| -> FxHashSet<_> {
        lines.iter().flat_map(|line| outlines(line)).collect()
    };
    let (old, new) = (outlines_of(&removed.concat()), outlines_of(&added));
    for run in &mut removed {
        run.retain(|line| !outlines(line).any(|outline| new.contains(&outline)));
    }
    added.retain(|line| !outlines(line).any(|outline| old.contains(&outline)));
    (removed, added)
}

/// The line without its strings, and without each of its names in turn.
fn outlines(line: &str) -> impl Iterator<Item = Vec<&str>> {
    let around = move |term: &str| {
        let start = term.as_ptr().addr() - line.as_ptr().addr();
        vec![&line[..start], &line[start + term.len()..]]
    };
    let without_strings = line.split(QUOTES).step_by(2).collect();
    terms(line).map(around).chain([without_strings]).filter(|outline: &Vec<&str>| {
        outline.iter().any(|piece| piece.contains(char::is_alphabetic))
    })
}

/// Each term once, and whether it was only imported.
fn terms_of_run<'t>(run: &[&'t str]) -> FxHashMap<&'t str, bool> {
    let mut found = FxHashMap::default();
    for line in run {
        let is_import = ["import ", "from ", "use "].iter().any(|word| line.starts_with(word))
            || line.contains("require(");
        terms(line).for_each(|term| *found.entry(term).or_insert(true) &= is_import);
    }
    found
}
