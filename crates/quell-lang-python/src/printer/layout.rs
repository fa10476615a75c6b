//! Breaking long lines where black would.

use super::style::Style;

/// A bracket or comma outside any string, and how many brackets are open around it.
struct Mark {
    at: usize,
    sign: u8,
    depth: usize,
}

fn marks(code: &str) -> Vec<Mark> {
    let (mut marks, mut depth, mut quote, mut is_escaped) = (Vec::new(), 0usize, None, false);
    let mut in_lambda = false;
    for (at, sign) in code.bytes().enumerate() {
        match (quote, sign) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) => quote = quote.filter(|_| open != sign),
            (None, b'"' | b'\'') => quote = Some(sign),
            (None, b'(' | b'[' | b'{') => {
                marks.push(Mark { at, sign, depth });
                depth += 1;
            }
            (None, b')' | b']' | b'}') => {
                depth = depth.saturating_sub(1);
                marks.push(Mark { at, sign, depth });
            }
            (None, b',') if !in_lambda => marks.push(Mark { at, sign, depth }),
            (None, b'l') => {
                in_lambda |= code[at..].starts_with("lambda ")
                    && !code[..at].ends_with(|last: char| last.is_alphanumeric() || last == '_')
            }
            (None, b':') => in_lambda = false,
            _ => {}
        }
    }
    marks
}

impl Style {
    pub fn fits(&self, level: usize, code: &str) -> bool {
        level * 4 + code.chars().count() <= self.width
    }

    /// Adds `code` as one or more lines, `level` indents deep.
    pub fn lay_out(&self, level: usize, code: &str, lines: &mut Vec<String>) {
        let pair = if self.fits(level, code) { None } else { self.pair_to_split(level, code) };
        let Some((open, close)) = pair else {
            return lines.push(self.indent.repeat(level) + code);
        };
        let body = &code[open + 1..close];
        let commas: Vec<usize> = marks(body)
            .iter()
            .filter(|mark| mark.depth == 0 && mark.sign == b',')
            .map(|mark| mark.at)
            .collect();
        let is_call =
            code[..open].ends_with(|last: char| last.is_alphanumeric() || "_)]".contains(last));
        self.lay_out(level, &code[..=open], lines);
        if self.fits(level + 1, body) && (is_call || commas.is_empty()) || commas.is_empty() {
            self.lay_out(level + 1, body, lines);
        } else {
            let mut start = 0;
            for end in commas.into_iter().chain([body.len()]) {
                if !body[start.min(end)..end].is_empty() {
                    self.lay_out(level + 1, &format!("{},", body[start..end].trim()), lines);
                }
                start = end + 1;
            }
        }
        lines.push(self.indent.repeat(level) + &code[close..]);
    }

    /// The last outermost brackets that hold something and leave a first line that fits.
    fn pair_to_split(&self, level: usize, code: &str) -> Option<(usize, usize)> {
        let brackets: Vec<usize> = marks(code)
            .iter()
            .filter(|mark| mark.depth == 0 && mark.sign != b',')
            .map(|mark| mark.at)
            .collect();
        let is_subscript = |open: usize| {
            code.as_bytes()[open] == b'['
                && code[..open]
                    .ends_with(|last: char| last.is_alphanumeric() || "_)]".contains(last))
        };
        let pairs: Vec<(usize, usize)> = brackets
            .chunks_exact(2)
            .map(|pair| (pair[0], pair[1]))
            .filter(|&(open, close)| close > open + 1 && !is_subscript(open))
            .collect();
        pairs
            .iter()
            .rev()
            .find(|(open, _)| self.fits(level, &code[..=*open]))
            .or(pairs.last())
            .copied()
    }
}
