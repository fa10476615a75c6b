//! The model in a few lines, for snapshots.

use quell_core::source::{Access, Block, Condition, Flow, Function, Param, Term, Test, Type};

use crate::support::show;

pub fn ty(of: &Type) -> String {
    let all = |types: &[Type], between| types.iter().map(ty).collect::<Vec<_>>().join(between);
    match of {
        Type::Named(symbol) => format!("{}:{}", symbol.module, symbol.name),
        Type::List(item) => format!("List[{}]", ty(item)),
        Type::Set(item) => format!("Set[{}]", ty(item)),
        Type::Map(key, value) => format!("Map[{}, {}]", ty(key), ty(value)),
        Type::Tuple(items) => format!("Tuple[{}]", all(items, ", ")),
        Type::Union(members) => all(members, " | "),
        Type::OneOf(values) => {
            format!("OneOf[{}]", values.iter().map(show).collect::<Vec<_>>().join(", "))
        }
        Type::Unknown => "?".to_owned(),
        plain => format!("{plain:?}"),
    }
}

pub fn signature(function: &Function) -> String {
    let param = |param: &Param| {
        let default = param.default.as_ref().map_or_else(|| "..".to_owned(), show);
        let default = if param.is_optional { format!(" = {default}") } else { String::new() };
        format!("{} {:?}: {}{default}", param.name, param.passing, ty(&param.ty))
    };
    let access = match &function.access {
        Access::Path(path) => show(path),
        Access::Builtin(symbol) | Access::Schema(symbol) => format!("by {}", symbol.name),
        other => format!("{other:?}"),
    };
    let params: Vec<String> = function.params.iter().map(param).collect();
    format!("{}({}) {:?} {access}", function.name, params.join(", "), function.visibility)
}

fn term(of: &Term) -> String {
    match of {
        Term::Variable(name) => name.clone(),
        Term::Field(name) => format!(".{name}"),
        Term::Length(inner) => format!("len({})", term(inner)),
        Term::Constant(value) => show(value),
        Term::Opaque => "?".to_owned(),
    }
}

fn condition(of: &Condition) -> String {
    let all = |parts: &[Condition], between| {
        parts.iter().map(condition).collect::<Vec<_>>().join(between)
    };
    match of {
        Condition::Not(inner) => format!("not {}", condition(inner)),
        Condition::All(parts) => format!("({})", all(parts, " and ")),
        Condition::Any(parts) => format!("({})", all(parts, " or ")),
        Condition::Atom(atom) => match &atom.test {
            Test::Compare(chain) => {
                let links = chain.iter().map(|link| {
                    format!(
                        "{} {:?} {}",
                        term(&link.left.term),
                        link.relation,
                        term(&link.right.term)
                    )
                });
                links.collect::<Vec<_>>().join(", ")
            }
            Test::IsNull(subject) => format!("null {}", term(subject)),
            Test::IsNotNull(subject) => format!("given {}", term(subject)),
            Test::Truthy(subject) => term(subject),
            Test::HasType(subject, kind) => format!("{} is {}", term(subject), ty(kind)),
            Test::LacksType(subject, kind) => format!("{} is no {}", term(subject), ty(kind)),
            Test::Matches(subject, pattern) => format!("{} ~ {pattern}", term(subject)),
            Test::Opaque => "?".to_owned(),
        },
    }
}

pub fn flow(block: &Block) -> String {
    let each = |step: &Flow| match step {
        Flow::If { condition: test, then, otherwise } if otherwise.flow.is_empty() => {
            format!("if {} {{{}}}", condition(test), flow(then))
        }
        Flow::If { condition: test, then, otherwise } => {
            format!("if {} {{{}}} else {{{}}}", condition(test), flow(then), flow(otherwise))
        }
        Flow::Loop { body, .. } => format!("loop {{{}}}", flow(body)),
        Flow::Try { body, handlers } => {
            let handlers = handlers.iter().map(|handler| {
                format!(" catch {} {{{}}}", handler.catches.join("|"), flow(&handler.body))
            });
            format!("try {{{}}}{}", flow(body), handlers.collect::<String>())
        }
        Flow::Raise(raise) => {
            format!("{}{:?}", raise.error.as_ref().map_or("?", |error| &error.name), raise.message)
        }
        Flow::Leave => "leave".to_owned(),
    };
    block.flow.iter().map(each).collect::<Vec<_>>().join("; ")
}
