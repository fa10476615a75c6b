//! One tree shape for the code of every language, before and after its names are resolved.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use crate::Span;

/// What an [`Expr`] is. Each case lists its parts, and its text where it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A part that was left out.
    Absent,
    Null,
    Undefined,
    True,
    False,
    /// Text: the number as written.
    Number,
    /// Text: the string's value.
    Text,
    /// Text: a regular expression, without delimiters.
    Pattern,
    /// Text: a name that nothing in the file binds.
    Name,
    /// Text: the name as exported, or `*` for a whole module. `[module]`, which equality ignores.
    Import,
    /// Text: the member's name. `[object]`.
    Member,
    /// `[object, key]`.
    Index,
    /// `[callee, arguments..]`.
    Call,
    /// `[class, arguments..]`.
    New,
    /// Text: a keyword argument's name. `[value]`.
    Named,
    /// `[value]`.
    Spread,
    List,
    /// `[pairs..]`, in any order.
    Map,
    /// `[key, value]`.
    Pair,
    /// The pieces of an interpolated string.
    Template,
    /// `[operand]`.
    Not,
    /// Text: the operator. `[left, right]`. Every language spells these alike: `&&`, `||`, `~=` (loose),
    /// `==`, `===`, `<`, `<=`, `>`, `>=`, `in`, `instanceof`, `matches`, `startswith` and `endswith`.
    Binary,
    /// `[collection]`.
    Length,
    /// Text: a label that tells it from other constructs. Its parts are evaluated.
    Other,

    /// `[value]`. Evaluation turns it into [`Expr::is_awaited`].
    Await,
    /// Text: its name. `[parameters, body, decorators]`. Modifiers such as `async` are text among the decorators.
    Function,
    /// Text: its name. `[bases, body, decorators]`, and no parts once it is evaluated.
    Class,
    Block,
    /// `[target, value]`. Binds in the nearest scope that has the name. As a parameter, a default.
    Assign,
    /// `[target, value]`. Binds in the current scope.
    Declare,
    /// `[condition, then, otherwise]`, as a statement or a value.
    If,
    /// `[target, collection, body]`. With no target, the second part is a condition.
    Loop,
    /// `[body, otherwise, finally, catches..]`.
    Try,
    /// `[types, target, body]`.
    Catch,
    /// `[context, target, body]`.
    With,
    /// `[value]`.
    Return,
    /// `[value]`.
    Yield,
    /// `[error]`.
    Throw,
    /// Leaves this turn of a loop.
    Break,
    /// `[condition]`.
    Assert,

    /// Text: its name. A function with the scope it was defined in.
    Closure,
    /// A function handed to other code. `[what it does last]`.
    Callback,
    /// Text: a position. What other code passes to a callback, or an item of a collection. `[source]`.
    Given,
    /// `self` or `$this` in a test class.
    Instance,
    /// A test or suite that has just been declared.
    Declared,
    /// The error that an act throws. `[act]`.
    Thrown,
    /// Matches any value, or any of one type. `[]` or `[type]`.
    Anything,
    /// Matches whatever contains this. `[value]`.
    Partial,
    /// Matches numbers close to this. `[value, tolerance]`.
    Near,
}

/// A node of test code. Cloning is cheap, and equality ignores layout, quotes and position.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

#[derive(Clone)]
struct Node {
    kind: Kind,
    text: Box<str>,
    parts: Box<[Expr]>,
    span: Span,
    digest: u64,
    size: u32,
    slot: u32,
    awaited: bool,
    constant: bool,
    holds_closure: bool,
}

impl Expr {
    pub fn new(kind: Kind, text: &str, parts: Vec<Expr>, span: Span) -> Self {
        use Kind::*;
        let literal = matches!(
            kind,
            Null | Undefined | True | False | Number | Text | Pattern | List | Map | Pair
        );
        let computed = matches!(kind, Not | Binary | Length | Template);
        Self(Arc::new(Node {
            kind,
            text: text.into(),
            span,
            digest: digest(kind, text, &parts),
            size: parts.iter().fold(1, |size, part| size.saturating_add(part.0.size)),
            slot: 0,
            awaited: false,
            constant: (literal || computed) && parts.iter().all(Expr::is_constant),
            holds_closure: kind == Closure || parts.iter().any(Expr::holds_closure),
            parts: parts.into(),
        }))
    }

    /// A node that stands for nothing in the source.
    pub fn of(kind: Kind, parts: impl Into<Vec<Expr>>) -> Self {
        Self::new(kind, "", parts.into(), Span::default())
    }

    pub fn leaf(kind: Kind, text: &str) -> Self {
        Self::new(kind, text, Vec::new(), Span::default())
    }

    pub fn absent() -> Self {
        thread_local!(static ABSENT: Expr = Expr::leaf(Kind::Absent, ""));
        ABSENT.with(Expr::clone)
    }

    pub fn string(value: &str) -> Self {
        Self::leaf(Kind::Text, value)
    }

    pub fn number(value: f64) -> Self {
        Self::leaf(Kind::Number, &value.to_string())
    }

    pub fn boolean(value: bool) -> Self {
        if value { Self::leaf(Kind::True, "true") } else { Self::leaf(Kind::False, "false") }
    }

    pub fn import(name: &str, module: &str) -> Self {
        Self::new(Kind::Import, name, vec![Self::string(module)], Span::default())
    }

    pub fn binary(operator: &str, left: Expr, right: Expr) -> Self {
        Self::new(Kind::Binary, operator, vec![left, right], Span::default())
    }

    /// Stands for the act of a test until it is known, in claims such as those of `pytest.raises`.
    pub fn coming_act() -> Self {
        Self::leaf(Kind::Other, "the rest of the test")
    }

    /// Numbers within `absolute` of this one, or within `relative` times it.
    pub fn near(&self, absolute: Option<&Expr>, relative: Option<&Expr>) -> Self {
        let scale = self.as_number().map_or(1.0, f64::abs);
        let width = |tolerance: Option<&Expr>| tolerance.map_or(Some(0.0), Expr::as_number);
        let tolerance = match (width(absolute), width(relative)) {
            (Some(absolute), Some(relative)) => Self::number(absolute.max(relative * scale)),
            _ => Self::of(
                Kind::List,
                absolute.into_iter().chain(relative).cloned().collect::<Vec<_>>(),
            ),
        };
        Self::of(Kind::Near, [self.clone(), tolerance])
    }

    pub fn negated(&self) -> Self {
        if self.is(Kind::Not) { self.parts()[0].clone() } else { self.wrapped(Kind::Not) }
    }

    pub fn member(&self, name: &str) -> Self {
        Self::new(Kind::Member, name, vec![self.clone()], self.span())
    }

    /// This as the only part of a new node.
    pub fn wrapped(&self, kind: Kind) -> Self {
        Self::new(kind, "", vec![self.clone()], self.span())
    }

    pub fn with_parts(&self, parts: Vec<Expr>) -> Self {
        Self::new(self.kind(), self.text(), parts, self.span())
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.0.kind == kind
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub fn parts(&self) -> &[Expr] {
        &self.0.parts
    }

    /// Where it was written, which may be in a helper's file.
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// Equal for equal expressions.
    pub fn digest(&self) -> u64 {
        self.0.digest
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    /// Whether it is made of literals alone.
    pub fn is_constant(&self) -> bool {
        self.0.constant
    }

    pub fn is_awaited(&self) -> bool {
        self.0.awaited
    }

    pub fn awaited(mut self) -> Self {
        Arc::make_mut(&mut self.0).awaited = true;
        self
    }

    /// The evaluator's index for a closure, an instance or a declaration.
    pub(super) fn slot(&self) -> usize {
        self.0.slot as usize
    }

    pub(super) fn in_slot(mut self, slot: usize) -> Self {
        Arc::make_mut(&mut self.0).slot = slot as u32;
        self
    }

    /// Whether both are the very same value, as when one variable is read twice.
    pub(super) fn is_same_node(&self, other: &Expr) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn holds_closure(&self) -> bool {
        self.0.holds_closure
    }
}

/// A fast hasher. Without a seed, it could not tell a run of zeros from nothing.
pub fn hasher() -> impl Hasher {
    FxHasher::with_seed(0x9e37_79b9)
}

fn digest(kind: Kind, text: &str, parts: &[Expr]) -> u64 {
    let mut hasher = hasher();
    // A name is the same name wherever it is defined.
    (if matches!(kind, Kind::Import | Kind::Class) { Kind::Name } else { kind }).hash(&mut hasher);
    match kind {
        Kind::Null | Kind::Undefined | Kind::True | Kind::False | Kind::List | Kind::Map => {}
        Kind::Number => match parse_number(text).filter(|number| number.abs() < 9e15) {
            Some(number) => number.to_bits().hash(&mut hasher),
            None => text.replace('_', "").hash(&mut hasher),
        },
        Kind::Import if text == "*" => module_name(parts[0].text()).hash(&mut hasher),
        _ => text.hash(&mut hasher),
    }
    let mut unordered = 0_u64;
    for part in parts.iter().filter(|_| kind != Kind::Import) {
        if kind == Kind::Map || part.is(Kind::Named) {
            unordered = unordered.wrapping_add(part.digest());
        } else {
            part.digest().hash(&mut hasher);
        }
    }
    unordered.hash(&mut hasher);
    // The hasher is close to linear, so sums of its raw output would collide when values swap keys.
    let raw = hasher.finish();
    let mixed = (raw ^ (raw >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}

/// `pay` for `../src/pay.js`, `shop.pay` and `node:pay`.
pub fn module_name(module: &str) -> &str {
    match module.trim_end_matches('/').rsplit_once('/') {
        Some((_, file)) => file.split('.').next().unwrap_or(file),
        None => module.rsplit(['.', ':']).next().unwrap_or(module),
    }
}

pub(super) fn parse_number(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| {
        let digits = text.replace('_', "").to_ascii_lowercase();
        let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find(|(prefix, _)| digits.starts_with(prefix));
        match radix {
            Some((_, radix)) => {
                u64::from_str_radix(&digits[2..], radix).ok().map(|number| number as f64)
            }
            None => digits.parse().ok(),
        }
    })
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash(state);
    }
}
