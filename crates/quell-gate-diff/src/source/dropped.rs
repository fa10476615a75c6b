//! The names and phrases that a change took out of the source, as when an option or a call goes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edit;
use super::lines::changed_lines;
use super::terms::{code_lines, fold, pieces, terms};

/// By how many lines a file must shrink for more than a guard to have gone.
const MIN_BLOCK: usize = 6;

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
    /// The words that it has fewer of, when a document says so too or a whole block went with them.
    pub topics: FxHashSet<String>,
    /// The removed lines of each file, and what it holds now.
    texts: Vec<(String, String)>,
}

/// What all the changed source adds up to.
#[derive(Default)]
struct Tally {
    /// The folded names that it still has, and their words.
    remaining: FxHashSet<String>,
    /// How many more times it has each of these than it had.
    balance: FxHashMap<String, i32>,
    /// Those on the removed lines of files that shrank by a block.
    cut: FxHashSet<String>,
}

impl Removals {
    pub fn read(code: &[Edit], documents: &[Edit]) -> Self {
        let (mut all, mut tally) = (Self::default(), Tally::default());
        code.iter().for_each(|edit| all.add_code(edit, &mut tally));
        let Tally { remaining, balance, cut } = tally;
        let has_fewer = |word: &String, by: i32| balance.get(word).is_some_and(|net| *net <= -by);
        for (term, entry) in &mut all.names {
            (entry.has_moved, entry.is_gone) = (!has_fewer(term, 1), !remaining.contains(term));
        }
        let documented: Vec<_> = documents.iter().flat_map(|edit| all.add_document(edit)).collect();
        all.topics = cut.into_iter().chain(documented).filter(|word| has_fewer(word, 2)).collect();
        for entry in all.names.values().filter(|entry| entry.is_gone && entry.places > 1) {
            let lost = pieces(&entry.spelling).into_iter().filter(|word| !remaining.contains(word));
            all.words.extend(lost.map(|word| (word, entry.spelling.clone())));
        }
        all
    }

    fn add_code(&mut self, edit: &Edit, tally: &mut Tally) {
        let (runs, added) = changed_lines(edit, code_lines);
        let spellings: FxHashSet<&str> = code_lines(&edit.new).flat_map(terms).collect();
        let has: FxHashSet<String> = spellings.iter().copied().map(fold).collect();
        for run in &runs {
            let is_deprecated = run.iter().any(|line| line.to_lowercase().contains("deprecat"));
            for (term, is_import) in terms_of_run(run) {
                let folded = fold(term);
                let has_left = !has.contains(&folded);
                let entry = self.names.entry(folded).or_default();
                entry.spelling = term.to_owned();
                entry.is_retired |= is_deprecated;
                entry.places += usize::from(!is_import);
                entry.left_files.extend(has_left.then(|| fold(edit.stem())));
            }
        }
        let removed = runs.concat();
        for (lines, step) in [(&removed, -1), (&added, 1)] {
            words_of(lines).for_each(|word| *tally.balance.entry(word).or_default() += step);
        }
        if removed.len() >= added.len() + MIN_BLOCK {
            tally.cut.extend(words_of(&removed));
        }
        tally.remaining.extend(has.into_iter().chain(spellings.into_iter().flat_map(pieces)));
        self.texts.push((removed.join("\n"), edit.new.clone()));
    }

    /// Gives the words of its changed lines.
    fn add_document(&mut self, edit: &Edit) -> Vec<String> {
        let (runs, added) = changed_lines(edit, str::lines);
        for (term, _) in runs.iter().flat_map(|run| terms_of_run(run)) {
            self.names.entry(fold(term)).and_modify(|entry| entry.places += 1);
        }
        let tells_of_removal =
            |line: &&str| terms(line).any(|term| RETIRING.contains(&fold(term).as_str()));
        for term in added.iter().copied().filter(tells_of_removal).flat_map(terms) {
            self.names.entry(fold(term)).and_modify(|entry| entry.is_retired = true);
        }
        words_of(&[runs.concat(), added].concat()).collect()
    }

    /// Whether some file had these words on a line that was removed, and has them no more.
    pub fn has_phrase(&self, phrase: &str) -> bool {
        self.texts.iter().any(|(removed, now)| removed.contains(phrase) && !now.contains(phrase))
    }
}

/// Each folded name, and each word of those that have several.
fn words_of(lines: &[&str]) -> impl Iterator<Item = String> {
    lines.iter().flat_map(|line| terms(line)).flat_map(|term| {
        let words = Some(pieces(term)).filter(|words| words.len() > 1);
        words.into_iter().flatten().chain([fold(term)])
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
