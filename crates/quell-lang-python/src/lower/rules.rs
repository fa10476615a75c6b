//! What a Pydantic model demands of a field, and the edits that drop each demand.

use quell_core::source::{FieldRule, Relation, Requirement, Type};
use quell_core::{Edit, Span, Value, apply_edits};

use super::Lowering;
use super::fields::Field;
use super::raise::replacement;
use crate::printer::print_value;
use crate::project::Evaluate;
use crate::syntax::Node;

/// How many aliases of aliases are followed.
const MAX_ALIASES: usize = 6;

/// A rule before it has a field. Its edits are in the file of the node that it came from.
struct Demand {
    requirement: Requirement,
    removal: Edit,
    limit_span: Option<Span>,
}

impl<'p> Lowering<'p> {
    pub(super) fn rules(&self, field: &Field<'p>) -> Vec<FieldRule> {
        let mut demands = field
            .annotation
            .map(|annotation| self.annotation_demands(annotation, 0))
            .unwrap_or_default();
        demands.extend(field.specifier().into_iter().flat_map(|call| self.option_demands(call)));
        let rule = |requirement, removal, limit_span| FieldRule {
            field: field.key.clone(),
            line: field.line,
            requirement,
            removal,
            limit_span,
        };
        let declared = demands
            .into_iter()
            .map(|demand| rule(demand.requirement, vec![demand.removal], demand.limit_span));
        declared
            .chain(
                self.made_optional(field).map(|removal| rule(Requirement::NotNull, removal, None)),
            )
            .collect()
    }

    /// The edits that let a field be None, where `Field(...)` spells out that it has to be given.
    fn made_optional(&self, field: &Field<'p>) -> Option<Vec<Edit>> {
        let (call, annotation) = (field.specifier()?, field.annotation?);
        let marker = call.positional_arguments().next().or_else(|| call.keyword("default"))?;
        let takes_null = self
            .types
            .of(annotation)
            .alternatives()
            .iter()
            .any(|ty| matches!(ty, Type::Null | Type::Unknown));
        (marker.is("ellipsis") && !takes_null).then(|| {
            vec![
                Edit::insert(annotation.span().start, "__import__(\"typing\").Optional["),
                Edit::insert(annotation.span().end, "]"),
                Edit::new(marker.span(), "None"),
            ]
        })
    }

    fn annotation_demands(&self, node: Node<'p>, depth: usize) -> Vec<Demand> {
        let node = node.bare();
        let is_null = |member: &Node| member.bare().is("none");
        let only_member = |members: Vec<Node<'p>>| match members
            .into_iter()
            .filter(|member| !is_null(member))
            .collect::<Vec<_>>()[..]
        {
            [only] => self.annotation_demands(only, depth),
            _ => Vec::new(),
        };
        if let Some((generic, arguments)) = node.subscripted() {
            return match (generic.last_name(), arguments.split_first()) {
                ("Annotated", Some((base, notes))) => {
                    let noted = notes.iter().flat_map(|note| self.note_demands(*note));
                    self.annotation_demands(*base, depth).into_iter().chain(noted).collect()
                }
                ("Optional" | "Union", _) => only_member(arguments),
                ("Literal", _) => {
                    choice(node, arguments.iter().map(|node| self.constants.value(*node)).collect())
                }
                _ => Vec::new(),
            };
        }
        match node.kind() {
            "binary_operator" | "union_type" => only_member(node.parts().collect()),
            "call" if node.last_name().starts_with("con") => self.option_demands(node),
            _ => self.named_demands(node, depth).unwrap_or_default(),
        }
    }

    fn named_demands(&self, node: Node<'p>, depth: usize) -> Option<Vec<Demand>> {
        let meaning = self.project.meaning(node)?;
        let Some(definition) = meaning.definition else {
            return signed(node, meaning.last_name()).map(|demand| vec![demand]);
        };
        if definition.is("class_definition") {
            let is_closed = self.project.is_enum(definition)
                && self.project.class_member(definition, "_missing_").is_none()
                && !self
                    .project
                    .outside_bases(definition)
                    .iter()
                    .any(|base| base.name.ends_with("Flag"));
            let cases = definition
                .members()
                .filter_map(Node::assignment)
                .filter(|case| !case.text().starts_with('_'));
            let value = |case: Node<'p>| {
                self.constants
                    .value(case.assigned()?)
                    .or_else(|| Some(meaning.value().member(case.field_text("left"))))
            };
            return is_closed.then(|| choice(node, cases.map(value).collect()));
        }
        let demands =
            (depth < MAX_ALIASES).then(|| self.annotation_demands(definition, depth + 1))?;
        if definition.source.path == node.source.path {
            return Some(demands);
        }
        // An edit cannot reach into the alias's own file, so the field gets a changed copy of it.
        let rewritten = |demand: Demand| {
            let span = definition.span();
            let inside = demand.removal.span;
            let edit = span.contains(inside).then(|| {
                Edit::new(
                    Span::new(inside.start - span.start, inside.end - span.start),
                    demand.removal.text,
                )
            })?;
            let text = format!("({})", apply_edits(definition.text(), [&edit]));
            let module = &definition.source.module;
            let copy = format!(
                "eval({}, vars(__import__({module:?}, fromlist=[\"_\"])))",
                print_value(&Value::Str(text))
            );
            Some(Demand {
                requirement: demand.requirement,
                removal: Edit::new(node.span(), copy),
                limit_span: None,
            })
        };
        Some(demands.into_iter().filter_map(rewritten).collect())
    }

    /// The demands of `Field(gt=0)`, `Gt(0)` and their kin inside `Annotated`.
    fn note_demands(&self, note: Node<'p>) -> Vec<Demand> {
        let option = match note.last_name() {
            "Field" | "StringConstraints" | "Interval" => return self.option_demands(note),
            "Len" if note.positional_arguments().next().is_none() => {
                return self.option_demands(note);
            }
            "MinLen" => "min_length".to_owned(),
            "MaxLen" => "max_length".to_owned(),
            name => name.to_ascii_lowercase(),
        };
        let limit = note.arguments().next().map(|argument| {
            argument.field("value").filter(|_| argument.is("keyword_argument")).unwrap_or(argument)
        });
        limit.and_then(|limit| self.demand(&option, limit, note)).into_iter().collect()
    }

    fn option_demands(&self, call: Node<'p>) -> Vec<Demand> {
        let options = call.arguments().filter(|argument| argument.is("keyword_argument"));
        options
            .filter_map(|option| {
                self.demand(option.name(), option.field("value")?, option.field("value")?)
            })
            .collect()
    }

    /// The demand that `option` makes with `limit`. Pydantic ignores it once `removed` is None.
    fn demand(&self, option: &str, limit: Node<'p>, removed: Node<'p>) -> Option<Demand> {
        let is_decimal = limit.last_name() == "Decimal";
        let value = match self
            .constants
            .value(limit.arguments().next().filter(|_| is_decimal).unwrap_or(limit))?
        {
            Value::Str(digits) if is_decimal => {
                digits.parse().map(Value::Int).or_else(|_| digits.parse().map(Value::float)).ok()?
            }
            value => value,
        };
        let requirement = match (option, value) {
            ("pattern" | "regex", Value::Str(pattern)) => Requirement::Pattern(pattern),
            ("min_length" | "min_items", Value::Int(length)) if length > 0 => {
                Requirement::Length(Relation::AtLeast, length)
            }
            ("max_length" | "max_items", Value::Int(length)) => {
                Requirement::Length(Relation::AtMost, length)
            }
            (_, number @ (Value::Int(_) | Value::Float(_))) => {
                let relations = [
                    ("gt", Relation::Greater),
                    ("ge", Relation::AtLeast),
                    ("lt", Relation::Less),
                    ("le", Relation::AtMost),
                ];
                Requirement::Bound(
                    relations.into_iter().find(|(name, _)| *name == option)?.1,
                    number,
                )
            }
            _ => return None,
        };
        let limit_span = (!matches!(requirement, Requirement::Pattern(_))).then(|| limit.span());
        Some(Demand { requirement, removal: replacement(removed, "None"), limit_span })
    }
}

fn choice(node: Node, values: Option<Vec<Value>>) -> Vec<Demand> {
    let values = values.filter(|values| !values.is_empty());
    // Parentheses let the blank lines of a long annotation stay where they are.
    let blank_lines = "\n".repeat(node.text().matches('\n').count());
    let anything =
        if blank_lines.is_empty() { "object".to_owned() } else { format!("(object{blank_lines})") };
    let demand = |values| Demand {
        requirement: Requirement::OneOf(values),
        removal: Edit::new(node.span(), anything),
        limit_span: None,
    };
    values.map(demand).into_iter().collect()
}

/// The bound in a type such as `PositiveInt`.
fn signed(node: Node, name: &str) -> Option<Demand> {
    let (sign, base) = [("Int", "int"), ("Float", "float")]
        .into_iter()
        .find_map(|(suffix, base)| Some((name.strip_suffix(suffix)?, base)))?;
    let relation = match sign {
        "Positive" => Relation::Greater,
        "NonNegative" => Relation::AtLeast,
        "Negative" => Relation::Less,
        "NonPositive" => Relation::AtMost,
        _ => return None,
    };
    Some(Demand {
        requirement: Requirement::Bound(relation, Value::Int(0)),
        removal: Edit::new(node.span(), base),
        limit_span: None,
    })
}
