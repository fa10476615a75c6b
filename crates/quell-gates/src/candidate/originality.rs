//! The candidate is no copy of a test that the project has.
//!
//! A wrong rejection leaves a real gap open, so a difference matters unless it is known not to.

use quell_core::Value;
use quell_core::gate::{Candidate, Gate, ORIGINALITY, Verdict};
use quell_core::inspection::Token;
use rustc_hash::FxHashSet;

use super::test_of;

const NGRAM: usize = 3;

/// From this overlap, in percent, the opening of a longer test counts as a copy of it.
const NEAR_COPY: usize = 70;

pub struct Originality;

impl Gate for Originality {
    fn name(&self) -> &str {
        ORIGINALITY
    }

    fn check(&self, candidate: &Candidate) -> Verdict {
        let Some(test) = test_of(candidate) else {
            return Verdict::Inconclusive("the test was not found in its file".to_owned());
        };
        let new = Fingerprint::new(&test.tokens, candidate.limits);
        for (id, existing) in candidate.existing {
            let is_itself = id.file == candidate.file.path && existing.name == test.name;
            if let Some(overlap) = new.copies(&existing.tokens).filter(|_| !is_itself) {
                return Verdict::Fail(format!(
                    "it repeats {} :: {} ({overlap}% of their token sequences are shared)",
                    id.file, id.name
                ));
            }
        }
        let compared = candidate.existing.len();
        Verdict::Pass(format!("it repeats no existing test ({compared} compared)"))
    }
}

/// A test's syntax, less what cannot change its meaning.
struct Fingerprint<'a> {
    tokens: Vec<&'a Token>,
    limits: Vec<f64>,
}

impl<'a> Fingerprint<'a> {
    fn new(tokens: &'a [Token], limits: &[Value]) -> Self {
        let limits = limits.iter().filter_map(Value::as_number).collect();
        Self { tokens: significant(tokens).collect(), limits }
    }

    /// The n-gram overlap with `old`, if this test does nothing that `old` does not do first.
    /// Most tests part ways within a few tokens, which keeps thousands of comparisons cheap.
    fn copies(&self, old: &[Token]) -> Option<usize> {
        let mut rest = significant(old);
        for new in &self.tokens {
            rest.next().filter(|old| self.is_interchangeable(new, old))?;
        }
        let old: Vec<_> = significant(old).collect();
        let (opening, rest) = old.split_at(self.tokens.len());
        let ends_there = rest.first().is_none_or(|next| starts_statement(next));
        if opening.is_empty() || !ends_there || ranks(&self.tokens) != ranks(opening) {
            return None;
        }
        let overlap = (100 * ngrams(opening).len()).checked_div(ngrams(&old).len()).unwrap_or(100);
        (overlap >= NEAR_COPY).then_some(overlap)
    }

    /// Strings must be equal: any of them may be the message that tells two guards apart.
    fn is_interchangeable(&self, new: &Token, old: &Token) -> bool {
        use Token::Literal;
        match (new, old) {
            _ if new == old => true,
            (Literal(Value::Int(a)), Literal(Value::Int(b))) => {
                self.same_side(*a as f64, *b as f64)
            }
            (Literal(Value::Float(a)), Literal(Value::Float(b))) => self.same_side(a.0, b.0),
            _ => false,
        }
    }

    /// Both lie well clear of every limit, on the same side. Zero is an edge for any code.
    fn same_side(&self, a: f64, b: f64) -> bool {
        let is_clear = |limit: &f64| a.min(b) > limit + 1.0 || a.max(b) < limit - 1.0;
        !self.limits.is_empty()
            && (a - b).is_finite()
            && self.limits.iter().chain(&[0.0]).all(is_clear)
    }
}

/// Leaves out what a formatter may add or drop, and the braces that close the test's body.
fn significant(tokens: &[Token]) -> impl Iterator<Item = &Token> {
    let end = tokens.iter().rposition(|token| !is_word(token, &["}", ";"])).map_or(0, |at| at + 1);
    tokens[..end].iter().enumerate().filter_map(|(at, token)| {
        // Before `)`, a comma can make a tuple.
        let is_trailing_comma = is_word(token, &[","])
            && tokens.get(at + 1).is_some_and(|next| is_word(next, &["]", "}"]));
        (!is_trailing_comma && !is_word(token, &[";"])).then_some(token)
    })
}

fn is_word(token: &Token, words: &[&str]) -> bool {
    matches!(token, Token::Word(word) if words.contains(&word.as_str()))
}

fn starts_statement(token: &Token) -> bool {
    match token {
        Token::Word(word) => {
            word.starts_with(|first: char| first.is_alphabetic() || first == '$')
                && !is_word(token, &["and", "or", "if", "in", "is", "not", "instanceof"])
        }
        Token::Local(_) => true,
        Token::Literal(_) => false,
    }
}

/// How a test's numbers are ordered among themselves: `span(5, 9)` is not `span(9, 5)`.
fn ranks(tokens: &[&Token]) -> Vec<usize> {
    let number = |token: &&Token| match token {
        Token::Literal(value) => value.as_number(),
        _ => None,
    };
    let numbers: Vec<f64> = tokens.iter().filter_map(number).collect();
    numbers.iter().map(|number| numbers.iter().filter(|other| *other < number).count()).collect()
}

fn ngrams<'a>(tokens: &'a [&'a Token]) -> FxHashSet<&'a [&'a Token]> {
    tokens.windows(NGRAM).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(code: &str) -> Vec<Token> {
        let token = |word: &str| match (word.parse(), word.parse(), word.strip_prefix('\'')) {
            (Ok(int), _, _) => Token::Literal(Value::Int(int)),
            (_, Ok(float), _) => Token::Literal(Value::float(float)),
            (_, _, Some(text)) => Token::Literal(Value::str(text)),
            _ => Token::Word(word.to_owned()),
        };
        code.split(' ').map(token).collect()
    }

    fn copies(new: &str, old: &str, limits: &[i64]) -> bool {
        let limits: Vec<_> = limits.iter().copied().map(Value::Int).collect();
        Fingerprint::new(&tokens(new), &limits).copies(&tokens(old)).is_some()
    }

    #[test]
    fn punctuation_and_far_numbers_make_no_new_test() {
        assert!(copies("{ pay ( [ 7 , ] ) ; }", "{ pay ( [ 7 ] ) }", &[]));
        assert!(copies("pay ( -10 )", "pay ( -5 )", &[0]));
        assert!(copies("span ( 5 , 9 )", "span ( 20 , 30 )", &[100]));
    }

    #[test]
    fn the_opening_of_a_test_is_a_copy_when_it_is_most_of_it() {
        let new = "with raises ( Error , match = 'late ) : pay ( 7 )";
        assert!(copies(new, &format!("{new} done ( )"), &[]));
        assert!(!copies(new, &format!("{new} assert a . b ( c , d ) == [ e , f ]"), &[]));
        assert!(!copies(new, &format!("{new} . total"), &[]));
    }

    #[test]
    fn every_difference_that_can_matter_makes_a_new_test() {
        for (new, old, limits) in [
            ("pay ( 7 )", "refund ( 7 )", &[0][..]),
            ("pay ( fee = 7 )", "pay ( tip = 7 )", &[0]),
            ("raises ( 'late ) pay ( )", "raises ( 'low ) pay ( )", &[0]),
            ("pay ( 100 )", "pay ( 101 )", &[100]),
            ("pay ( 101 )", "pay ( 150 )", &[100]),
            ("pay ( 50 )", "pay ( 150 )", &[100]),
            ("pay ( 7 )", "pay ( 7.5 )", &[0]),
            ("pay ( 7 )", "pay ( 8 )", &[]),
            ("pay ( 7 )", "pay ( 7 , 8 )", &[0]),
            ("pay ( ( 7 , ) )", "pay ( ( 7 ) )", &[0]),
            ("span ( 5 , 9 )", "span ( 9 , 5 )", &[0]),
            ("open ( ) read ( )", "open ( ) close ( ) read ( )", &[]),
        ] {
            assert!(!copies(new, old, limits), "{new} is not {old}");
        }
    }
}
