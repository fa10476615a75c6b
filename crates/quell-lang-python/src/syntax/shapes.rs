//! The parts of common constructs.

use quell_core::source::Passing;

use super::Node;
use crate::vocabulary::tail;

pub struct Parameter<'s> {
    pub name: &'s str,
    pub passing: Passing,
    pub annotation: Option<Node<'s>>,
    pub default: Option<Node<'s>>,
}

impl<'s> Node<'s> {
    /// The expression inside any parentheses or annotation wrapper.
    pub fn bare(self) -> Self {
        match self.first() {
            Some(inner)
                if matches!(self.kind(), "parenthesized_expression" | "type")
                    && !inner.is("yield") =>
            {
                inner.bare()
            }
            _ => self,
        }
    }

    /// The function or class under any decorators.
    pub fn undecorated(self) -> Self {
        self.field("definition").unwrap_or(self)
    }

    /// A function or class with its decorators.
    pub fn decorated(self) -> Self {
        self.parent().filter(|parent| parent.is("decorated_definition")).unwrap_or(self)
    }

    pub fn decorators(self) -> impl Iterator<Item = Self> {
        self.decorated().parts().filter(|part| part.is("decorator")).filter_map(Self::first)
    }

    /// The decorator whose last name is one of `names`.
    pub fn decorator(self, names: &[&str]) -> Option<Self> {
        self.decorators().find(|decorator| names.contains(&decorator.last_name()))
    }

    /// What a call calls, or the expression itself.
    pub fn callee(self) -> Self {
        self.field("function").unwrap_or(self)
    }

    /// `c` for `a.b.c` and for `a.b.c(d)`.
    pub fn last_name(self) -> &'s str {
        let callee = self.callee();
        if callee.is("attribute") { callee.field_text("attribute") } else { tail(callee.text()) }
    }

    pub fn name(self) -> &'s str {
        self.field_text("name")
    }

    /// The arguments of a call, or the bases of a class.
    pub fn arguments(self) -> impl Iterator<Item = Self> {
        let list = self.field("arguments").or_else(|| self.field("superclasses"));
        let (listed, lone) = match list {
            Some(generator) if generator.is("generator_expression") => (None, list),
            _ => (list, None),
        };
        listed.into_iter().flat_map(Self::parts).chain(lone)
    }

    pub fn positional_arguments(self) -> impl Iterator<Item = Self> {
        self.arguments()
            .filter(|argument| !matches!(argument.kind(), "keyword_argument" | "dictionary_splat"))
    }

    pub fn keyword(self, name: &str) -> Option<Self> {
        self.arguments()
            .find(|argument| argument.is("keyword_argument") && argument.name() == name)?
            .field("value")
    }

    /// The statements of a definition's body.
    pub fn statements(self) -> impl Iterator<Item = Self> {
        self.field("body").into_iter().flat_map(Self::parts)
    }

    /// The statements that run in the scope of a module or block, those under `if` and `try` included.
    pub fn scope_statements(self) -> impl Iterator<Item = Self> {
        let is_open = |node: Self| {
            node.kind().ends_with("_clause")
                || matches!(
                    node.kind(),
                    "block" | "if_statement" | "try_statement" | "with_statement" | "ERROR"
                )
        };
        self.descendants_outside(move |node| !is_open(node)).filter(move |node| {
            !is_open(*node)
                && (node.kind().ends_with("_statement") || node.kind().ends_with("_definition"))
        })
    }

    /// The statements of a class, without their decorators.
    pub fn members(self) -> impl Iterator<Item = Self> {
        self.field("body").into_iter().flat_map(Self::scope_statements).map(Self::undecorated)
    }

    /// The descendants that belong to this function and not to one nested in it.
    pub fn own_descendants(self) -> impl Iterator<Item = Self> {
        self.descendants_outside(|node| node.is_definition() || node.is("lambda"))
    }

    pub fn is_definition(self) -> bool {
        matches!(self.kind(), "function_definition" | "class_definition")
    }

    /// The nearest function or class around this node.
    pub fn enclosing(self) -> Option<Self> {
        self.ancestors().find(|node| node.is_definition())
    }

    /// The assignment that a statement is.
    pub fn assignment(self) -> Option<Self> {
        self.first().filter(|first| self.is("expression_statement") && first.is("assignment"))
    }

    /// What an assignment assigns, at the end of a chain such as `a = b = 0`.
    pub fn assigned(self) -> Option<Self> {
        let right = self.field("right")?;
        if right.is("assignment") { right.assigned() } else { Some(right) }
    }

    pub fn is_string(self) -> bool {
        matches!(self.kind(), "string" | "concatenated_string")
    }

    /// The docstring of a module, class or function.
    pub fn docstring(self) -> Option<Self> {
        let statement = self.field("body").unwrap_or(self).first()?;
        statement.first().filter(|first| statement.is("expression_statement") && first.is_string())
    }

    pub fn is_main_block(self) -> bool {
        let condition = self.field_text("condition");
        self.is("if_statement")
            && condition.contains("__name__")
            && condition.contains("__main__")
            && condition.contains("==")
    }

    /// The parameters of a function or lambda, with any receiver.
    pub fn parameters(self) -> Vec<Parameter<'s>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        let mut passing = Passing::Either;
        for node in self.field("parameters").into_iter().flat_map(Self::parts) {
            let target = match node.kind() {
                "positional_separator" => {
                    parameters.iter_mut().for_each(|earlier| earlier.passing = Passing::ByPosition);
                    continue;
                }
                "keyword_separator" => {
                    passing = Passing::ByName;
                    continue;
                }
                "typed_parameter" => node.first().unwrap_or(node),
                _ => node.field("name").unwrap_or(node),
            };
            parameters.push(Parameter {
                name: target.first().unwrap_or(target).text(),
                passing: match target.kind() {
                    "list_splat_pattern" => {
                        passing = Passing::ByName;
                        Passing::Rest
                    }
                    "dictionary_splat_pattern" => Passing::NamedRest,
                    _ => passing,
                },
                annotation: node.field("type"),
                default: node.field("value"),
            });
        }
        parameters
    }

    /// Whether this identifier is given a value here, as a target or a parameter.
    pub fn is_bound_here(self) -> bool {
        self.parent().is_some_and(|parent| match parent.kind() {
            "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
                self.role() == "left"
            }
            "named_expression"
            | "default_parameter"
            | "typed_default_parameter"
            | "function_definition"
            | "class_definition" => self.role() == "name",
            kind => matches!(
                kind,
                "pattern_list"
                    | "tuple_pattern"
                    | "list_pattern"
                    | "list_splat_pattern"
                    | "dictionary_splat_pattern"
                    | "as_pattern_target"
                    | "parameters"
                    | "lambda_parameters"
                    | "typed_parameter"
            ),
        })
    }

    /// Whether this identifier names an attribute or a keyword argument, and so no variable.
    pub fn is_label(self) -> bool {
        self.role() == "attribute"
            || (self.role() == "name"
                && self.parent().is_some_and(|parent| parent.is("keyword_argument")))
    }

    /// What a subscript or generic type applies, and to what.
    pub fn subscripted(self) -> Option<(Self, Vec<Self>)> {
        match self.kind() {
            "subscript" => {
                Some((self.field("value")?, self.fields("subscript").map(Self::bare).collect()))
            }
            "generic_type" => {
                Some((self.first()?, self.parts().nth(1)?.parts().map(Self::bare).collect()))
            }
            _ => None,
        }
    }
}
