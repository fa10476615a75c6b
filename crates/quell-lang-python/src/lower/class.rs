//! Classes, with the constructors and schemas that their fields declare.

use quell_core::source::{Access, Class, Function, Module, Param, Passing, Type, Visibility};
use quell_core::{Symbol, Value};

use super::access::{is_hook, visibility};
use super::fields::Field;
use super::{Lowering, class_symbol, push_new};
use crate::docs;
use crate::project::Evaluate;
use crate::syntax::Node;
use crate::vocabulary::{head, is_private};

pub const DATA_DECORATORS: [&str; 6] = ["dataclass", "define", "frozen", "mutable", "s", "attrs"];

impl<'p> Lowering<'p> {
    pub(super) fn class(&self, node: Node<'p>, module: &mut Module) {
        let symbol = class_symbol(node);
        let outside = self.project.outside_bases(node);
        let inherits = |name: &str| outside.iter().any(|base| base.name == name);
        if inherits("TypedDict") {
            let total = node.keyword("total").is_none_or(|total| !total.is("false"));
            let key = |field: &Field<'p>| Param {
                is_optional: !total
                    || field
                        .annotation
                        .is_some_and(|annotation| annotation.text().contains("NotRequired")),
                ..self.field_param(field, Passing::ByName)
            };
            module.aliases.push((
                symbol.name,
                Type::Record(self.fields(node, true).iter().map(key).collect()),
            ));
            return;
        }
        let is_model = self.is_validated(node, &outside);
        let is_enum = self.project.is_enum(node);
        let is_record = node.decorator(&DATA_DECORATORS).is_some() || inherits("NamedTuple");
        let assigned = node.members().filter_map(Node::assignment).filter_map(|assignment| {
            Some((
                assignment.field("left").filter(|left| left.is("identifier"))?.text(),
                assignment.assigned()?,
            ))
        });
        let mut cases = Vec::new();
        for (name, value) in assigned {
            if is_enum && !name.starts_with('_') {
                cases.push((name.to_owned(), self.constants.value(value)));
            } else if !name.starts_with("__")
                && !((is_model || is_record) && name.contains(char::is_lowercase))
            {
                module
                    .constants
                    .extend(self.constants.definition(value).map(|value| (name.to_owned(), value)));
            }
        }
        let fields = if is_model || is_record { self.fields(node, is_model) } else { Vec::new() };
        if is_model {
            module.functions.push(self.schema(node, &fields, inherits("RootModel")));
        }
        let has_init = node.members().any(|member| member.name() == "__init__");
        let is_generated = node
            .decorator(&DATA_DECORATORS)
            .and_then(|call| call.keyword("init"))
            .is_none_or(|init| !init.is("false"));
        if (is_model || is_record) && is_generated && !has_init && !inherits("RootModel") {
            module.functions.push(self.generated_constructor(node, &fields, is_model));
        }
        let is_protocol = self.project.bases(node).any(|base| base.last_name() == "Protocol");
        let checks_methods = inherits("ABC")
            || self.project.lineage(node).iter().any(|class| class.keyword("metaclass").is_some());
        module.classes.push(Class {
            bases: self
                .project
                .bases(node)
                .map(|base| Symbol::new(&base.symbol.module, base.last_name()))
                .collect(),
            visibility: visibility(node),
            is_abstract: is_protocol || (checks_methods && self.has_abstract_method(node)),
            cases,
            fields: assignable_fields(node, &fields),
            symbol,
        });
    }

    /// Whether Pydantic checks the class's fields. SQLModel does not for a table.
    fn is_validated(&self, class: Node<'p>, outside_bases: &[Symbol]) -> bool {
        let is_pydantic = |symbol: &Symbol| head(&symbol.module).starts_with("pydantic");
        let is_model = |base: &Symbol| match base.name.as_str() {
            "BaseModel" | "BaseSettings" | "RootModel" | "GenericModel" => is_pydantic(base),
            name => name == "SQLModel" && class.keyword("table").is_none(),
        };
        let decorator = class
            .decorator(&["dataclass"])
            .and_then(|decorator| self.project.meaning(decorator.callee()));
        outside_bases.iter().any(is_model)
            || decorator.is_some_and(|meaning| is_pydantic(&meaning.symbol))
    }

    fn has_abstract_method(&self, class: Node<'p>) -> bool {
        let methods = self.project.lineage(class).into_iter().flat_map(Node::members);
        let mut marked = methods.filter(|method| method.decorator(&["abstractmethod"]).is_some());
        marked.any(|method| self.project.class_member(class, method.name()) == Some(method))
    }

    /// The validators and the like that run while an instance is built.
    pub(super) fn hooks(&self, class: Node<'p>) -> Vec<String> {
        let members = self.project.lineage(class).into_iter().flat_map(Node::members);
        members
            .filter(|member| member.is("function_definition") && is_hook(*member))
            .map(|hook| hook.name().to_owned())
            .collect()
    }

    fn generated_constructor(
        &self,
        class: Node<'p>,
        fields: &[Field<'p>],
        is_model: bool,
    ) -> Function {
        let passing = |field: &Field| {
            if is_model || field.is_keyword_only { Passing::ByName } else { Passing::Either }
        };
        let mut function = Function {
            name: "__init__".to_owned(),
            params: fields.iter().map(|field| self.field_param(field, passing(field))).collect(),
            ..self.declared_function(class, fields, Access::Constructor)
        };
        if !is_model {
            docs::add_class_docs(&mut function, docs::read(self.project, class));
        }
        function
    }

    fn schema(&self, class: Node<'p>, fields: &[Field<'p>], is_root: bool) -> Function {
        let symbol = class_symbol(class);
        let access = if is_root { Access::ValueSchema(symbol) } else { Access::Schema(symbol) };
        let mut function = self.declared_function(class, fields, access);
        function.params =
            fields.iter().map(|field| self.field_param(field, Passing::ByName)).collect();
        if is_root && fields.is_empty() {
            let root = class
                .positional_arguments()
                .find_map(|base| base.subscripted()?.1.first().copied());
            let ty = root.map(|root| self.types.of(root)).unwrap_or_default();
            function.params.push(Param { name: "root".to_owned(), ty, ..Param::default() });
        }
        let own = fields.iter().filter(|field| field.class == class);
        function.rules = own.flat_map(|field| self.rules(field)).collect();
        docs::add_class_docs(&mut function, docs::read(self.project, class));
        function
    }

    /// A function that has no body, since a framework makes it from the class's fields.
    fn declared_function(&self, class: Node<'p>, fields: &[Field<'p>], access: Access) -> Function {
        let mut mentions = self.hooks(class);
        let mut literals: Vec<Value> = Vec::new();
        for field in fields {
            let parts = field
                .annotation
                .into_iter()
                .chain(field.value)
                .flat_map(|node| self.expanded(node));
            for part in parts.filter(|part| part.is("identifier")) {
                if self.project.meaning(part).is_some_and(|meaning| meaning.definition.is_some()) {
                    push_new(&mut mentions, part.text().to_owned());
                }
            }
            let examples = field
                .value
                .into_iter()
                .flat_map(|call| ["examples", "example"].map(|name| call.keyword(name)))
                .flatten();
            for example in examples.filter_map(|example| self.constants.value(example)) {
                literals.extend(
                    example.items().map_or_else(|| vec![example.clone()], <[Value]>::to_vec),
                );
            }
        }
        let visibility = visibility(class);
        Function {
            name: class.name().to_owned(),
            owner: Some(class_symbol(class)),
            line: class.line(),
            span: class.decorated().span(),
            access: if visibility == Visibility::Hidden { Access::Indirect } else { access },
            visibility,
            mentions,
            literals,
            ..Function::default()
        }
    }

    /// The parts of an annotation, and of the aliases that it names.
    fn expanded(&self, node: Node<'p>) -> Vec<Node<'p>> {
        let aliases = node
            .descendants()
            .filter(|part| part.is("identifier"))
            .filter_map(|name| self.project.meaning(name)?.definition);
        let aliases = aliases.filter(|alias| alias.subscripted().is_some());
        node.descendants().chain(aliases.flat_map(Node::descendants)).collect()
    }
}

fn assignable_fields(class: Node, declared: &[Field]) -> Vec<String> {
    let mut names: Vec<String> = declared.iter().map(|field| field.name.to_owned()).collect();
    let bodies = class
        .members()
        .filter(|member| member.name() == "__init__")
        .flat_map(Node::own_descendants);
    for target in bodies
        .filter(|node| node.is("assignment"))
        .filter_map(|assignment| assignment.field("left"))
    {
        if target.field_text("object") == "self" {
            push_new(&mut names, target.last_name().to_owned());
        }
    }
    names.retain(|name| !is_private(name));
    names
}
