//! Annotations and docstring types.

use std::cell::Cell;

use quell_core::source::Type;
use quell_core::{Symbol, Value};

use super::push_new;
use crate::project::{Constants, Evaluate, Meaning, Project};
use crate::syntax::{Node, Source, strings};
use crate::vocabulary::tail;

/// How many aliases and quoted types one annotation may lead through.
const MAX_EXPANSIONS: u32 = 24;

pub struct Types<'p> {
    project: &'p Project<'p>,
    expansions: Cell<u32>,
}

pub fn union(members: Vec<Type>) -> Type {
    let mut distinct = Vec::new();
    members
        .iter()
        .flat_map(Type::alternatives)
        .for_each(|member| push_new(&mut distinct, member.clone()));
    if distinct.len() > 1 { Type::Union(distinct) } else { distinct.pop().unwrap_or_default() }
}

impl<'p> Types<'p> {
    pub fn new(project: &'p Project<'p>) -> Self {
        Self { project, expansions: Cell::new(0) }
    }

    pub fn of(&self, node: Node<'p>) -> Type {
        self.expansions.set(0);
        self.read(node)
    }

    /// A type that is only text in `source`: a quoted annotation, or `list of int, optional` in docs.
    pub fn written(&self, text: &str, source: &'p Source) -> Type {
        self.expansions.set(0);
        self.read_text(text, source)
    }

    fn may_expand(&self) -> bool {
        self.expansions.replace(self.expansions.get() + 1) < MAX_EXPANSIONS
    }

    fn read(&self, node: Node<'p>) -> Type {
        let node = node.bare();
        if let Some((generic, arguments)) = node.subscripted() {
            let Some(meaning) = self.project.meaning(generic) else { return Type::Unknown };
            if meaning.last_name() == "Literal" {
                let constants = Constants::new(self.project);
                let values: Option<Vec<Value>> =
                    arguments.iter().map(|node| constants.value(*node)).collect();
                return values.map(Type::OneOf).unwrap_or_default();
            }
            let is_open = arguments.iter().any(|argument| argument.is("ellipsis"));
            return self.named(
                &meaning,
                arguments.iter().filter(|_| !is_open).map(|node| self.read(*node)).collect(),
            );
        }
        match node.kind() {
            "none" => Type::Null,
            "string" | "concatenated_string" => strings::text(node)
                .map(|text| self.read_text(&text, node.source))
                .unwrap_or_default(),
            "binary_operator" | "union_type" | "tuple" | "list" | "set" => {
                union(node.parts().map(|part| self.read(part)).collect())
            }
            "member_type" => self.read_text(node.text(), node.source),
            "call" => match node.last_name() {
                "NewType" => {
                    node.arguments().nth(1).map(|base| self.read(base)).unwrap_or_default()
                }
                "TypeVar" => union(
                    node.positional_arguments()
                        .skip(1)
                        .chain(node.keyword("bound"))
                        .map(|bound| self.read(bound))
                        .collect(),
                ),
                "type" if node.arguments().all(|argument| argument.is("none")) => Type::Null,
                name => (name.strip_prefix("con").and_then(|base| {
                    standard(base, node.arguments().take(1).map(|item| self.read(item)).collect())
                }))
                .unwrap_or_default(),
            },
            _ => {
                let sibling = || {
                    node.ancestors()
                        .filter(|around| around.is("class_definition"))
                        .find_map(|class| {
                            self.project.meaning_of(
                                node.source,
                                &format!("{}.{}", class.name(), node.text()),
                            )
                        })
                        .filter(|meaning| meaning.members.is_empty())
                };
                match self.project.meaning(node).or_else(sibling) {
                    Some(meaning) if meaning.last_name() == "Self" => {
                        let class = node.ancestors().find(|around| around.is("class_definition"));
                        class
                            .map(|class| Type::Named(super::class_symbol(class)))
                            .unwrap_or_default()
                    }
                    Some(meaning) => self.named(&meaning, Vec::new()),
                    None => Type::Unknown,
                }
            }
        }
    }

    fn named(&self, meaning: &Meaning<'p>, arguments: Vec<Type>) -> Type {
        match meaning.definition {
            _ if meaning.is_module() => Type::Unknown,
            Some(_) if !meaning.members.is_empty() => Type::Unknown,
            Some(class) if class.is("class_definition") => Type::Named(meaning.symbol.clone()),
            Some(alias)
                if alias.is("call") && alias.last_name().eq_ignore_ascii_case("namedtuple") =>
            {
                Type::Named(meaning.symbol.clone())
            }
            Some(alias) if self.may_expand() => self.read(alias),
            Some(_) => Type::Unknown,
            None => standard(meaning.last_name(), arguments).unwrap_or_else(|| {
                let dotted = meaning.dotted();
                let (module, name) = dotted.rsplit_once('.').unwrap_or(("", &dotted));
                Type::Named(Symbol::new(module, name))
            }),
        }
    }

    fn read_text(&self, text: &str, source: &'p Source) -> Type {
        if !self.may_expand() {
            return Type::Unknown;
        }
        let text = text
            .replace(":class:", "")
            .replace(":obj:", "")
            .replace(['`', '~'], "")
            .replace(" or ", "|");
        let text = text.trim().trim_end_matches('.');
        let text = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
        let is_remark = |part: &&str| {
            ["optional", "default", "keyword", "required"]
                .iter()
                .any(|word| part.trim_start_matches('(').starts_with(word))
        };
        let options: Vec<&str> = split_outside_brackets(text, &['|', ','])
            .into_iter()
            .take_while(|part| !is_remark(part))
            .collect();
        union(
            options
                .into_iter()
                .map(|option| self.read_option(option, source).unwrap_or_default())
                .collect(),
        )
    }

    fn read_option(&self, text: &str, source: &'p Source) -> Option<Type> {
        let text = text.split(" (").next()?;
        if let Some(choices) = text
            .strip_prefix('{')
            .or_else(|| text.strip_prefix("Literal["))
            .or_else(|| text.split_once(".Literal[").map(|(_, rest)| rest))
        {
            let choices = split_outside_brackets(choices.trim_end_matches(['}', ']']), &[',']);
            return choices.into_iter().map(written_value).collect::<Option<_>>().map(Type::OneOf);
        }
        let (name, arguments) = match (text.split_once('['), text.split_once(" of ")) {
            (Some((name, inner)), _) => {
                (name, split_outside_brackets(inner.strip_suffix(']')?, &[',']))
            }
            (None, Some((name, item))) => (name, vec![item.strip_suffix('s').unwrap_or(item)]),
            (None, None) => (text, Vec::new()),
        };
        let name = name.trim().trim_matches(['"', '\'']);
        let is_open = arguments.contains(&"...")
            || (text.contains(" of ") && name.eq_ignore_ascii_case("tuple"));
        let arguments: Vec<Type> = arguments
            .iter()
            .filter(|_| !is_open)
            .map(|argument| self.read_text(argument, source))
            .collect();
        match self.project.meaning_of(source, name).filter(|meaning| !meaning.is_module()) {
            Some(meaning) if meaning.definition.is_some() || !meaning.symbol.module.is_empty() => {
                Some(self.named(&meaning, arguments))
            }
            _ => standard(tail(name), arguments),
        }
    }
}

fn written_value(text: &str) -> Option<Value> {
    let quoted =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    match text {
        "None" => Some(Value::Null),
        "True" | "False" => Some(Value::Bool(text == "True")),
        _ => quoted.map(Value::str).or_else(|| text.parse().ok().map(Value::Int)),
    }
}

fn split_outside_brackets<'t>(text: &'t str, separators: &[char]) -> Vec<&'t str> {
    let mut depth = 0;
    let parts = text.split(|letter: char| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        depth == 0 && separators.contains(&letter)
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The types of the language, of `typing` and of Pydantic, and the words that docs use for them.
fn standard(name: &str, arguments: Vec<Type>) -> Option<Type> {
    let argument = |index: usize| Box::new(arguments.get(index).cloned().unwrap_or_default());
    let lowered = name.to_ascii_lowercase();
    let base = [
        "nonnegative",
        "nonpositive",
        "positive",
        "negative",
        "strict",
        "finite",
        "supports",
        "mutable",
    ]
    .iter()
    .find_map(|prefix| lowered.strip_prefix(prefix))
    .unwrap_or(&lowered);
    Some(match base {
        "none" | "nonetype" => Type::Null,
        "bool" | "boolean" => Type::Bool,
        "int" | "integer" | "integral" => Type::Int,
        "index" if name == "SupportsIndex" => Type::Int,
        "float" => Type::Float,
        "number" | "real" | "numeric" => Type::Union(vec![Type::Int, Type::Float]),
        "str" | "string" | "anystr" | "literalstring" => Type::Str,
        "bytes" => Type::Bytes,
        "list" | "sequence" | "iterable" | "collection" | "container" | "sized" | "reversible" => {
            Type::List(argument(0))
        }
        "set" | "frozenset" | "abstractset" => Type::Set(argument(0)),
        "tuple" => Type::Tuple(arguments),
        "dict" | "dictionary" | "mapping" => Type::Map(argument(0), argument(1)),
        "callable" | "function" => Type::Callable,
        "optional" => union(vec![*argument(0), Type::Null]),
        "union" => union(arguments),
        "annotated" | "final" | "classvar" | "required" | "notrequired" | "readonly"
        | "initvar" => *argument(0),
        "type" => Type::Named(Symbol::builtin("type")),
        "any" | "object" | "hashable" | "noreturn" | "never" | "self" => Type::Unknown,
        _ => return None,
    })
}
