//! Functions and methods.

use quell_core::Value;
use quell_core::source::{Access, Function, Param, Passing, Type, Visibility};

use super::access::{access, visibility};
use super::scope::Scope;
use super::{Lowering, class_symbol};
use crate::docs;
use crate::project::Evaluate;
use crate::syntax::{Node, Parameter};

impl<'p> Lowering<'p> {
    pub(super) fn function(&self, node: Node<'p>) -> Option<Function> {
        if node.decorator(&["overload"]).is_some() {
            return None;
        }
        let scope = Scope::new(self, node);
        let body = node.field("body")?;
        let visibility = visibility(node);
        let access = if visibility == Visibility::Hidden { Access::Indirect } else { access(node) };
        let is_special = access == Access::Method && node.name().starts_with("__");
        let mut parameters = node.parameters();
        if scope.receiver.is_some()
            && node.enclosing() == scope.class
            && parameters[0].passing != Passing::Rest
        {
            parameters.remove(0);
        }
        let is_manager = node.decorator(&["contextmanager", "asynccontextmanager"]).is_some();
        let mut function = Function {
            name: node.name().to_owned(),
            owner: scope.class.map(class_symbol),
            line: node.line(),
            span: node.decorated().span(),
            visibility: if is_special { visibility.max(Visibility::Internal) } else { visibility },
            params: parameters.iter().map(|parameter| self.param(parameter)).collect(),
            returns: node
                .field("return_type")
                .filter(|_| !is_manager)
                .map(|node| self.types.of(node))
                .unwrap_or_default(),
            is_async: node.text().starts_with("async") && !is_manager,
            is_generator: scope.is_generator && !is_manager,
            docs: docs::read(self.project, node),
            body: scope.watched_block(body),
            early_return: scope.early_return(body),
            access,
            ..Function::default()
        };
        if let Some(class) = scope.class.filter(|_| function.access == Access::Constructor) {
            docs::add_class_docs(&mut function, docs::read(self.project, class));
            function.mentions = self.hooks(class);
        }
        function.mentions.extend(scope.mentions());
        scope.note_usage(&mut function);
        Some(function)
    }

    fn param(&self, parameter: &Parameter<'p>) -> Param {
        let default = parameter.default.and_then(|default| self.constants.value(default));
        let mut ty =
            parameter.annotation.map(|annotation| self.types.of(annotation)).unwrap_or_default();
        let allows_null = ty == Type::Unknown || ty.alternatives().contains(&&Type::Null);
        if parameter.default.is_some_and(|default| default.is("none")) && !allows_null {
            ty = super::types::union(vec![ty, Type::Null]);
        }
        // A default such as `key=len` or `kind=Circle` shows what the parameter is for.
        let named = parameter.default.filter(|_| default.is_none());
        let is_callable = named.is_some_and(|default| {
            default.is("lambda")
                || self.project.meaning(default).is_some_and(|meaning| {
                    meaning.symbol.module.is_empty()
                        || meaning.definition.is_some_and(Node::is_definition)
                })
        });
        let class = parameter.annotation.and_then(|annotation| self.class_in(annotation));
        Param {
            name: parameter.name.to_owned(),
            ty,
            passing: parameter.passing,
            is_optional: parameter.default.is_some()
                || matches!(parameter.passing, Passing::Rest | Passing::NamedRest),
            default,
            used_as: is_callable.then_some(Type::Callable).into_iter().chain(class).collect(),
            members: Vec::new(),
        }
    }

    /// The class that `type[Model]` names, as a value.
    fn class_in(&self, annotation: Node<'p>) -> Option<Type> {
        let (generic, arguments) = annotation.bare().subscripted()?;
        let class =
            arguments.first().filter(|_| generic.last_name().eq_ignore_ascii_case("type"))?;
        let Type::Named(symbol) = self.types.of(*class) else { return None };
        Some(Type::OneOf(vec![Value::Symbol(symbol)]))
    }
}
