//! The validation rules of a Laravel form request, as a schema.

use quell_core::source::{
    Access, FieldRule, Function, Param, Passing, Relation, Requirement, Type,
};
use quell_core::syntax::NodeExt;
use quell_core::{Edit, Span, Value};
use tree_sitter::Node;

use super::pattern;
use crate::syntax::{Evaluator, File, arguments, child, parameters};

/// One rule of a field, such as `max:255`.
struct Rule {
    name: String,
    argument: String,
    /// The choices of `in`, `not_in` and their `Rule::` forms.
    choices: Vec<Value>,
    line: u32,
    removal: Edit,
    argument_span: Option<Span>,
}

/// The schema that `method` declares, if it is the `rules()` of a request.
pub(super) fn lower<'t>(file: &File<'t>, method: Node<'t>) -> Option<Function> {
    let class = file.class_at(method.start_byte())?;
    let is_rules = class.methods.get("rules") == Some(&method) && parameters(method).is_empty();
    if !is_rules || !class.parent.as_ref()?.name.ends_with("Request") {
        return None;
    }
    let table =
        child(child(method.field("body")?, "return_statement")?, "array_creation_expression")?;
    let mut schema = Function {
        name: class.symbol.name.clone(),
        line: method.line(),
        span: method.span(),
        access: Access::Schema(class.symbol.clone()),
        ..Function::default()
    };
    for entry in table.parts() {
        let [key, value] = entry.parts()[..] else { continue };
        let Some(Value::Str(field)) = Evaluator::new(file).value(key) else { continue };
        // A dotted name reaches into nested input, which a flat map of fields cannot hold.
        if !field.contains('.') {
            add_field(&mut schema, field, &rules(file, value));
        }
    }
    Some(schema)
}

fn add_field(schema: &mut Function, field: String, rules: &[Rule]) {
    let has = |names: &[&str]| rules.iter().any(|rule| names.contains(&rule.name.as_str()));
    let is_number = has(&["integer", "int", "numeric", "decimal"]);
    let is_file = has(&["file", "image", "mimes", "mimetypes"]);
    let example = rules.iter().find_map(|rule| example(&rule.name));
    for rule in rules.iter().filter(|rule| !is_file || rule.name == "required") {
        schema.literals.extend(rule.choices.iter().cloned());
        schema.rules.extend(requirement(rule, is_number).map(|requirement| FieldRule {
            field: field.clone(),
            line: rule.line,
            limit_span: rule.argument_span.filter(|_| matches!(rule.name.as_str(), "min" | "max")),
            requirement,
            removal: vec![rule.removal.clone()],
        }));
    }
    schema.literals.extend(example.clone());
    let ty = match example {
        Some(example) => Type::OneOf(vec![example]),
        None if has(&["integer", "int"]) => Type::Int,
        None if is_number => Type::Float,
        None if has(&["boolean", "bool"]) => Type::Bool,
        None if has(&["array", "list"]) => Type::List(Box::default()),
        None => Type::Str,
    };
    // Tests validate only the fields that they name, so none has to be given.
    let is_optional = true;
    let param =
        Param { name: field, ty, passing: Passing::ByName, is_optional, ..Param::default() };
    schema.params.push(param);
}

/// A value that passes a rule about a format.
fn example(rule: &str) -> Option<Value> {
    Some(Value::str(match rule {
        "email" => "user@example.com",
        "url" => "https://example.com",
        "date" => "2024-01-15",
        "uuid" => "123e4567-e89b-42d3-a456-426614174000",
        "ip" | "ipv4" => "192.0.2.1",
        "json" => "{}",
        "timezone" => "UTC",
        "accepted" => "yes",
        _ => return None,
    }))
}

fn requirement(rule: &Rule, is_number: bool) -> Option<Requirement> {
    let bound = |relation| match rule.argument.parse() {
        Ok(limit) if is_number => Some(Requirement::Bound(relation, Value::Int(limit))),
        Ok(limit) => Some(Requirement::Length(relation, limit)),
        Err(_) if is_number => {
            Some(Requirement::Bound(relation, Value::float(rule.argument.parse().ok()?)))
        }
        Err(_) => None,
    };
    let choices = || {
        let typed = |choice: &Value| match choice {
            Value::Str(text) if is_number => text.parse().map_or(choice.clone(), Value::Int),
            _ => choice.clone(),
        };
        Some(rule.choices.iter().map(typed).collect::<Vec<_>>()).filter(|all| !all.is_empty())
    };
    match rule.name.as_str() {
        "required" => Some(Requirement::NotNull),
        "min" => bound(Relation::AtLeast),
        "max" => bound(Relation::AtMost),
        "in" => choices().map(Requirement::OneOf),
        "not_in" => choices().map(Requirement::NoneOf),
        "regex" => pattern::without_delimiters(&rule.argument).map(Requirement::Pattern),
        _ => None,
    }
}

fn rules<'t>(file: &File<'t>, node: Node<'t>) -> Vec<Rule> {
    if node.kind() != "array_creation_expression" {
        return piped_rules(file, node);
    }
    let elements = node.parts().into_iter().filter_map(|element| element.parts().pop());
    elements.filter_map(|element| listed_rule(file, element)).collect()
}

/// `'required|max:255'`. Removing a rule takes one of the bars beside it too.
fn piped_rules(file: &File, string: Node) -> Vec<Rule> {
    let Some(Value::Str(text)) = crate::syntax::literal(string, file.text) else {
        return Vec::new();
    };
    let (first, end) = (string.start_byte() + 1, string.end_byte() - 1);
    if file.text.get(first..end) != Some(text.as_str()) {
        return Vec::new();
    }
    let mut start = first;
    let read = |piece: &str| {
        let span = Span::new(start, start + piece.len());
        start = span.end + 1;
        let removed = match span.start == first {
            true => Span::new(first, start.min(end)),
            false => Span::new(span.start - 1, span.end),
        };
        Rule::read(piece, string.line(), Edit::new(removed, ""), Some(span.end))
    };
    text.split('|').map(read).collect()
}

/// One element of `['required', Rule::in([…])]`. Laravel passes over an empty rule.
fn listed_rule<'t>(file: &File<'t>, element: Node<'t>) -> Option<Rule> {
    let evaluator = Evaluator::new(file);
    let removal = Edit::new(element.span(), "''");
    if let Some(scope) = element.field("scope") {
        let name = match (file.class(scope)?.name.as_str(), file.name_of(element)?) {
            ("Rule", "in") => "in",
            ("Rule", "notIn") => "not_in",
            _ => return None,
        };
        let values = arguments(element).into_iter().map(|argument| evaluator.value(argument));
        let values: Vec<Value> = values.collect::<Option<_>>()?;
        let choices = values.first()?.items().unwrap_or(&values).to_vec();
        let rule = Rule::read(name, element.line(), removal, None);
        return choices.iter().all(Value::is_literal).then_some(Rule { choices, ..rule });
    }
    let Value::Str(text) = evaluator.value(element)? else { return None };
    let is_as_written = file.text(element).get(1..=text.len()) == Some(text.as_str());
    Some(Rule::read(&text, element.line(), removal, is_as_written.then(|| element.end_byte() - 1)))
}

impl Rule {
    /// `end` is where the text ends in the file, if it stands there as it is.
    fn read(text: &str, line: u32, removal: Edit, end: Option<usize>) -> Self {
        let (name, argument) = text.split_once(':').unwrap_or((text, ""));
        let choices = argument.split(',').filter(|_| matches!(name, "in" | "not_in"));
        Self {
            name: name.trim().to_owned(),
            argument: argument.to_owned(),
            choices: choices.map(|choice| Value::str(choice.trim_matches('"'))).collect(),
            line,
            removal,
            argument_span: end.map(|end| Span::new(end - argument.len(), end)),
        }
    }
}
