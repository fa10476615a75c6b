//! Namespaces and `use` lines.

use quell_core::syntax::NodeExt;
use quell_core::{Span, Symbol};
use tree_sitter::Node;

use super::{child, is_name};

/// The module of a name in the global namespace that is not PHP's own.
pub(crate) const GLOBAL: &str = "\\";

const BUILT_IN_PREFIXES: [&str; 5] = ["Spl", "Reflection", "DOM", "PDO", "Intl"];
const BUILT_IN_CLASSES: &str = "ArgumentCountError ArithmeticError ArrayAccess ArrayIterator \
    ArrayObject AssertionError BackedEnum BadFunctionCallException BadMethodCallException Closure \
    Countable DateInterval DatePeriod DateTime DateTimeImmutable DateTimeInterface DateTimeZone \
    DivisionByZeroError DomainException EmptyIterator Error ErrorException Exception Generator \
    InvalidArgumentException Iterator IteratorAggregate JsonException JsonSerializable \
    LengthException LogicException OutOfBoundsException OutOfRangeException OverflowException \
    ParseError RangeException RuntimeException Serializable SimpleXMLElement stdClass Stringable \
    Throwable Traversable TypeError UnderflowException UnexpectedValueException UnitEnum \
    UnhandledMatchError ValueError WeakMap";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ImportKind {
    Class,
    Function,
    Constant,
}

#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub kind: ImportKind,
    pub alias: String,
    /// In full, without a leading backslash.
    pub target: String,
    /// The whole `use` statement.
    pub statement: Span,
}

/// A namespace and its imports.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    start: usize,
    pub namespace: String,
    pub imports: Vec<Import>,
}

#[derive(Clone, Debug)]
pub(crate) struct Names {
    pub scopes: Vec<Scope>,
}

impl Names {
    pub fn read(root: Node, text: &str) -> Self {
        let mut names = Self { scopes: vec![Scope::default()] };
        names.read_statements(root, text);
        names
    }

    fn read_statements(&mut self, block: Node, text: &str) {
        for statement in block.parts() {
            if statement.kind() == "namespace_definition" {
                let namespace = statement.field("name").map_or("", |name| name.text(text)).into();
                let start = statement.start_byte();
                self.scopes.push(Scope { start, namespace, imports: Vec::new() });
                if let Some(body) = statement.field("body") {
                    self.read_statements(body, text);
                }
            } else if statement.kind() == "namespace_use_declaration"
                && let Some(scope) = self.scopes.last_mut()
            {
                scope.imports.extend(imports(statement, text));
            }
        }
    }

    pub fn scope(&self, offset: usize) -> &Scope {
        self.scopes.iter().rfind(|scope| scope.start <= offset).unwrap_or(&self.scopes[0])
    }

    /// The symbol of a class or function that is declared at `offset`.
    pub fn declared(&self, name: &str, offset: usize) -> Symbol {
        class_symbol(&join(&self.scope(offset).namespace, name))
    }

    pub fn class(&self, name: &str, offset: usize) -> Symbol {
        class_symbol(&self.scope(offset).qualify(name))
    }

    /// A function's full name. One that is neither qualified nor imported counts as global.
    pub fn function(&self, name: &str, offset: usize) -> String {
        self.scope(offset).global_unless_imported(name, ImportKind::Function)
    }

    pub fn constant(&self, name: &str, offset: usize) -> String {
        self.scope(offset).global_unless_imported(name, ImportKind::Constant)
    }
}

impl Scope {
    fn imported(&self, alias: &str, kind: ImportKind) -> Option<&str> {
        let matches = |it: &&Import| it.kind == kind && it.alias.eq_ignore_ascii_case(alias);
        self.imports.iter().find(matches).map(|import| import.target.as_str())
    }

    fn qualify(&self, name: &str) -> String {
        let (first, rest) = name.split_once('\\').unwrap_or((name, ""));
        match (first, self.imported(first, ImportKind::Class)) {
            ("", _) => rest.to_owned(),
            ("namespace", _) => join(&self.namespace, rest),
            (_, Some(target)) => join(target, rest),
            (_, None) => join(&self.namespace, name),
        }
    }

    fn global_unless_imported(&self, name: &str, kind: ImportKind) -> String {
        if name.contains('\\') {
            return self.qualify(name);
        }
        self.imported(name, kind).unwrap_or(name).to_owned()
    }
}

fn imports(statement: Node, text: &str) -> Vec<Import> {
    let prefix = child(statement, "namespace_name").map_or("", |prefix| prefix.text(text));
    let read = |clause: Node| {
        let name = clause.parts().into_iter().find(|part| is_name(*part))?;
        let target = join(prefix, name.text(text)).trim_start_matches('\\').to_owned();
        let first = statement.named_child(0)?;
        let kind = [clause, statement, first].iter().find_map(|node| node.field("type"));
        let kind = match kind.map(|keyword| keyword.kind()) {
            Some("function") => ImportKind::Function,
            Some("const") => ImportKind::Constant,
            _ => ImportKind::Class,
        };
        let alias = clause.field("alias").map(|alias| alias.text(text));
        let alias = alias.or(target.rsplit('\\').next())?.to_owned();
        Some(Import { kind, alias, target, statement: statement.span() })
    };
    statement.field("body").unwrap_or(statement).parts().into_iter().filter_map(read).collect()
}

fn join(namespace: &str, name: &str) -> String {
    match (namespace, name) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{namespace}\\{name}"),
    }
}

/// The symbol for a full name that has no leading backslash.
pub(crate) fn class_symbol(name: &str) -> Symbol {
    let is_built_in = || {
        let is_prefix = |prefix| {
            name.strip_prefix(prefix)
                .is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase))
        };
        BUILT_IN_PREFIXES.into_iter().any(is_prefix)
            || BUILT_IN_CLASSES.split(' ').any(|known| known == name)
    };
    match name.rsplit_once('\\') {
        Some((namespace, name)) => Symbol::new(namespace, name),
        None if is_built_in() => Symbol::builtin(name),
        None => Symbol::new(GLOBAL, name),
    }
}

/// A symbol's full name, without a leading backslash.
pub(crate) fn full_name(symbol: &Symbol) -> String {
    join(symbol.module.trim_start_matches('\\'), &symbol.name)
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c == '_' || c.is_alphanumeric())
}
