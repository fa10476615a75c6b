//! Cuts the untouched tests out of a changed file, so that the work done is in step with the change.
//!
//! Tests are found by their first line and their indentation. They are cut only when all the code around
//! them is as it was, and from both versions alike, so a wrong guess cannot hide a difference.

use quell_core::test_model::{TestReader, WAIVER_MARK};
use rustc_hash::FxHashMap;

/// A version of a file with blank lines in place of its untouched tests.
pub(crate) struct Excerpt {
    pub text: String,
    /// Whether any test, or any waiver, is left in it.
    pub matters: bool,
}

/// A file split into its tests and the code around them.
pub(crate) struct Outline<'t> {
    text: &'t str,
    tests: Vec<Test<'t>>,
    /// The other lines, less blank ones, comments and plain imports.
    context: Vec<&'t str>,
}

struct Test<'t> {
    name: &'t str,
    start: usize,
    /// With its decorators.
    text: &'t str,
    /// How many lines of context come before it, which tells the suite that it is in.
    position: usize,
}

/// A line's offset, its indentation, and its text without that.
type Line<'t> = (usize, usize, &'t str);

impl<'t> Outline<'t> {
    pub fn new(text: &'t str, reader: &dyn TestReader) -> Self {
        let line = |offset: &mut usize, line: &'t str| {
            let (start, code) =
                (std::mem::replace(offset, *offset + line.len()), line.trim_ascii_start());
            Some((start, line.len() - code.len(), code.trim_ascii_end()))
        };
        let lines: Vec<Line> =
            text.split_inclusive('\n').scan(0, line).filter(|line| !line.2.is_empty()).collect();
        let offset = |at: usize| lines.get(at).map_or(text.len(), |line| line.0);
        let (mut outline, mut at) = (Self { text, tests: Vec::new(), context: Vec::new() }, 0);
        while let Some(&(start, indent, code)) = lines.get(at) {
            let mut header = at;
            while lines.get(header).is_some_and(|line| {
                line.1 == indent && ["@", "#[", "/**"].iter().any(|mark| line.2.starts_with(mark))
            }) {
                header = end_of_block(&lines, header);
            }
            let name =
                lines.get(header).and_then(|line| reader.opens_test(&text[start..line.0], line.2));
            let end =
                if name.is_some() { end_of_block(&lines, header) } else { header.max(at + 1) };
            let block = text[start..offset(end)].trim_ascii_end();
            match name.filter(|_| is_closed(block)) {
                Some(name) => outline.tests.push(Test {
                    name,
                    start,
                    text: block,
                    position: outline.context.len(),
                }),
                None if end == at + 1 && is_inert(code) => {}
                None => outline.context.push(block),
            }
            at = end;
        }
        outline
    }

    /// `None` when code outside the tests changed, and so any test may have.
    pub fn excerpts(&self, new: &Self) -> Option<[Excerpt; 2]> {
        if self.context != new.context || self.tests.is_empty() {
            return None;
        }
        let mut by_name: FxHashMap<&str, [Vec<&Test>; 2]> = FxHashMap::default();
        for (side, outline) in [self, new].into_iter().enumerate() {
            outline
                .tests
                .iter()
                .for_each(|test| by_name.entry(test.name).or_default()[side].push(test));
        }
        let is_same = |[old, new]: &[Vec<&Test>; 2]| {
            old.iter()
                .map(|test| (test.text, test.position))
                .eq(new.iter().map(|test| (test.text, test.position)))
        };
        let changed: Vec<&str> = by_name
            .values()
            .filter(|both| !is_same(both))
            .flatten()
            .flatten()
            .map(|test| test.text)
            .collect();
        // One test may call another.
        let is_untouched = |test: &Test| {
            is_same(&by_name[test.name]) && !changed.iter().any(|text| text.contains(test.name))
        };
        Some([self, new].map(|outline| outline.without(&is_untouched)))
    }

    fn without(&self, is_cut: &dyn Fn(&Test) -> bool) -> Excerpt {
        let (mut text, mut copied, mut left) = (String::new(), 0, self.tests.len());
        for test in self.tests.iter().filter(|test| is_cut(test)) {
            text += &self.text[copied..test.start];
            text.extend(std::iter::repeat_n('\n', count(test.text, b"\n")));
            (copied, left) = (test.start + test.text.len(), left - 1);
        }
        // Blank lines take time to parse, and closing brackets have no use for their line numbers.
        let rest = &self.text[copied..];
        if rest.bytes().all(|byte| b"})]; \t\n".contains(&byte)) {
            text.truncate(text.trim_ascii_end().len());
            text.push('\n');
        }
        text += rest;
        Excerpt { matters: left > 0 || text.contains(WAIVER_MARK), text }
    }
}

/// The line after the statement that starts at `first`.
fn end_of_block(lines: &[Line], first: usize) -> usize {
    let indent = lines[first].1;
    let continues = |line: &&Line| {
        line.1 > indent || (line.1 == indent && line.2.starts_with([')', ']', '}', '{']))
    };
    first + 1 + lines[first + 1..].iter().take_while(continues).count()
}

/// Whether every bracket, long string and comment that `block` opens is also closed in it.
fn is_closed(block: &str) -> bool {
    let pairs = |mark: &str| !block.contains(mark) || block.matches(mark).count().is_multiple_of(2);
    count(block, b"([{") == count(block, b")]}")
        && count(block, b"`").is_multiple_of(2)
        && pairs("\"\"\"")
        && pairs("'''")
        && !block.contains("<<<")
        && (!block.contains("/*") || block.rfind("*/") > block.rfind("/*"))
}

fn count<const N: usize>(text: &str, bytes: &[u8; N]) -> usize {
    text.bytes()
        .filter(|byte| bytes.iter().fold(false, |found, wanted| found | (wanted == byte)))
        .count()
}

/// Whether a line outside the tests can come, go or change without changing what they do.
fn is_inert(code: &str) -> bool {
    let is_comment = code.starts_with("//") || code.starts_with("# ");
    let is_import = code.starts_with("import ")
        || code.starts_with("from ")
        || (code.starts_with("use ") && code.contains('\\'));
    let may_do_more =
        [" as ", "*", "`", "\"\"\"", "?>", "; "].iter().any(|mark| code.contains(mark))
            || code.ends_with(['(', '{', '\\']);
    (is_comment || is_import && code.contains(['.', '\\', '/'])) && !may_do_more
}
