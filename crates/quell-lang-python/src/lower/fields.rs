//! The fields of dataclasses, attrs classes, named tuples and Pydantic models.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use quell_core::source::{Param, Passing, Type};

use super::Lowering;
use super::class::DATA_DECORATORS;
use crate::project::Evaluate;
use crate::syntax::{Node, strings};

const SPECIFIERS: [&str; 4] = ["Field", "field", "ib", "attrib"];

pub struct Field<'p> {
    pub name: &'p str,
    /// What the constructor calls it.
    pub key: String,
    /// The class that declares it.
    pub class: Node<'p>,
    pub line: u32,
    pub annotation: Option<Node<'p>>,
    pub value: Option<Node<'p>>,
    pub is_keyword_only: bool,
}

impl<'p> Field<'p> {
    /// The `Field(...)` that it is assigned.
    pub fn specifier(&self) -> Option<Node<'p>> {
        self.value
            .map(Node::bare)
            .filter(|value| value.is("call") && SPECIFIERS.contains(&value.last_name()))
    }

    /// An option of that call, or of one in the annotation.
    fn option(&self, name: &str) -> Option<Node<'p>> {
        let annotated =
            self.annotation.into_iter().flat_map(Node::descendants).filter(|node| node.is("call"));
        self.specifier().into_iter().chain(annotated).find_map(|call| call.keyword(name))
    }

    fn default(&self) -> Option<Node<'p>> {
        let default = match self.specifier() {
            Some(call) => call.positional_arguments().next(),
            None => self.value,
        };
        default.or_else(|| self.option("default")).filter(|default| !default.is("ellipsis"))
    }
}

impl<'p> Lowering<'p> {
    /// In the constructor's order. With `from_any_base`, plain ancestors give theirs too.
    pub(super) fn fields(&self, class: Node<'p>, from_any_base: bool) -> Vec<Field<'p>> {
        let lineage = self.project.lineage(class);
        let generator = lineage.iter().find_map(|class| alias_generator(*class));
        let mut fields: Vec<Field> = Vec::new();
        for &owner in lineage.iter().rev() {
            let decorator = owner.decorator(&DATA_DECORATORS);
            if !from_any_base && decorator.is_none() && owner != class {
                continue;
            }
            let is_attrs = decorator.is_some_and(|decorator| decorator.last_name() != "dataclass");
            let mut is_keyword_only = decorator
                .and_then(|call| call.keyword("kw_only"))
                .is_some_and(|flag| flag.is("true"));
            for assignment in owner.members().filter_map(Node::assignment) {
                let (name, written) =
                    (assignment.field_text("left"), assignment.field_text("type"));
                let mut field = Field {
                    name,
                    key: if is_attrs { name.trim_start_matches('_') } else { name }.to_owned(),
                    class: owner,
                    line: assignment.line(),
                    annotation: assignment.field("type"),
                    value: assignment.assigned(),
                    is_keyword_only,
                };
                is_keyword_only |= written.ends_with("KW_ONLY");
                let is_declared = field.annotation.is_some() || field.specifier().is_some();
                let is_left_out = written.contains("ClassVar")
                    || written.ends_with("KW_ONLY")
                    || field.option("init").is_some_and(|init| init.is("false"))
                    || (from_any_base && (name.starts_with('_') || name == "model_config"));
                if !is_declared || is_left_out {
                    continue;
                }
                field.is_keyword_only |=
                    field.option("kw_only").is_some_and(|flag| flag.is("true"));
                let alias =
                    ["validation_alias", "alias"].iter().filter_map(|option| field.option(option));
                let alias = alias
                    .into_iter()
                    .find_map(|alias| strings::text(alias.arguments().next().unwrap_or(alias)));
                field.key =
                    alias.or_else(|| generator.map(|generate| generate(name))).unwrap_or(field.key);
                match fields.iter_mut().find(|earlier| earlier.name == name) {
                    Some(earlier) => *earlier = field,
                    None => fields.push(field),
                }
            }
        }
        fields
    }

    pub(super) fn field_param(&self, field: &Field<'p>, passing: Passing) -> Param {
        let default = field.default();
        Param {
            name: field.key.clone(),
            ty: field
                .annotation
                .or_else(|| field.option("type"))
                .map_or(Type::Unknown, |node| self.types.of(node)),
            passing,
            is_optional: default
                .or_else(|| field.option("default_factory"))
                .or_else(|| field.option("factory"))
                .is_some(),
            default: default.and_then(|default| self.constants.value(default)),
            ..Param::default()
        }
    }
}

/// How a model's configuration turns its fields' names into keys.
fn alias_generator(class: Node) -> Option<fn(&str) -> String> {
    let is_setting =
        |member: &Node| member.name() == "Config" || member.text().starts_with("model_config");
    let settings = class.members().filter(is_setting).chain(class.field("superclasses"));
    let setting = settings
        .map(Node::text)
        .find_map(|text| text.split_once("alias_generator"))?
        .1
        .lines()
        .next()?;
    if setting.contains("camel") {
        Some(|name| name.to_lower_camel_case())
    } else {
        setting.contains("pascal").then_some(|name| name.to_upper_camel_case())
    }
}
