//! JavaScript and TypeScript syntax to [`Expr`].

use quell_core::syntax::NodeExt;
use quell_core::test_model::{Expr, Kind, Lowering, unescape};
use tree_sitter::Node;

pub(super) fn program(root: Node, source: &str) -> Expr {
    Lower { source }.block(root)
}

pub(super) struct Lower<'a> {
    pub source: &'a str,
}

impl Lowering for Lower<'_> {
    fn source(&self) -> &str {
        self.source
    }

    fn lower(&mut self, node: Node) -> Expr {
        let span = node.span();
        match node.kind() {
            "identifier" => self.with_text(Kind::Name, node),
            "member_expression" => {
                let object = self.lower_field(node, "object");
                match self.field_text(node, "property") {
                    "length" => Expr::new(Kind::Length, "", vec![object], span),
                    name => Expr::new(Kind::Member, name, vec![object], span),
                }
            }
            "call_expression" => self.call(Kind::Call, node, "function"),
            "new_expression" => self.call(Kind::New, node, "constructor"),
            "string" => {
                let text = node.text(self.source);
                Expr::new(
                    Kind::Text,
                    &unescape(text.get(1..text.len().saturating_sub(1)).unwrap_or_default()),
                    Vec::new(),
                    span,
                )
            }
            "template_string" => self.with_children(Kind::Template, node),
            "string_fragment" | "escape_sequence" => {
                Expr::string(&unescape(node.text(self.source)))
            }
            "property_identifier" => self.with_text(Kind::Text, node),
            "regex" => Expr::new(Kind::Pattern, self.field_text(node, "pattern"), Vec::new(), span),
            "number" => self.with_text(Kind::Number, node),
            "true" => self.with_text(Kind::True, node),
            "false" => self.with_text(Kind::False, node),
            "null" => self.with_text(Kind::Null, node),
            "undefined" => self.with_text(Kind::Undefined, node),
            "this" => self.with_text(Kind::Instance, node),
            "array" | "array_pattern" => self.with_children(Kind::List, node),
            "object" | "object_pattern" => self.with_children(Kind::Map, node),
            "pair" | "pair_pattern" => self.with_fields(Kind::Pair, node, &["key", "value"]),
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => Expr::new(
                Kind::Pair,
                "",
                vec![self.with_text(Kind::Text, node), self.with_text(Kind::Name, node)],
                span,
            ),
            "object_assignment_pattern" => {
                let name = self.field_text(node, "left").to_owned();
                let target = Expr::of(
                    Kind::Assign,
                    [Expr::leaf(Kind::Name, &name), self.lower_field(node, "right")],
                );
                Expr::new(Kind::Pair, "", vec![Expr::string(&name), target], span)
            }
            "method_definition" => Expr::new(
                Kind::Pair,
                "",
                vec![self.lower_field(node, "name"), self.function(node)],
                span,
            ),
            "spread_element" | "rest_pattern" => self.with_first(Kind::Spread, node),
            "subscript_expression" => self.with_fields(Kind::Index, node, &["object", "index"]),
            "arrow_function"
            | "function_expression"
            | "function_declaration"
            | "generator_function"
            | "generator_function_declaration" => self.function(node),
            "required_parameter" | "optional_parameter" if node.field("value").is_some() => {
                self.with_fields(Kind::Assign, node, &["pattern", "value"])
            }
            "required_parameter" | "optional_parameter" => self.lower_field(node, "pattern"),
            "expression_statement"
            | "parenthesized_expression"
            | "template_substitution"
            | "computed_property_name"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "instantiation_expression"
            | "else_clause"
            | "finally_clause"
            | "jsx_expression" => self.lower_first(node),
            "type_assertion" => self.lower_parts(node).pop().unwrap_or_else(Expr::absent),
            "await_expression" => self.with_first(Kind::Await, node),
            "yield_expression" => self.with_first(Kind::Yield, node),
            "ternary_expression" | "if_statement" => {
                self.with_fields(Kind::If, node, &["condition", "consequence", "alternative"])
            }
            "binary_expression" => self.binary(node),
            "unary_expression" => {
                match (self.lower_field(node, "argument"), self.field_text(node, "operator")) {
                    (operand, "void") if operand.is_call() => operand,
                    (operand, "delete") => {
                        Expr::new(Kind::Assign, "", vec![operand, Expr::absent()], span)
                    }
                    (operand, operator) => self.prefixed(operator, operand, node),
                }
            }
            "assignment_expression" => self.assignment(node),
            "assignment_pattern" => self.with_fields(Kind::Assign, node, &["left", "right"]),
            "augmented_assignment_expression" | "update_expression" => {
                let (target, step) = (self.lower_first(node), self.lower_field(node, "right"));
                let value = self.infix(
                    self.field_text(node, "operator").trim_end_matches('='),
                    target.clone(),
                    step,
                    node,
                );
                Expr::new(Kind::Assign, "", vec![target, value], span)
            }
            "jsx_text" => Expr::string(
                &node.text(self.source).split_whitespace().collect::<Vec<_>>().join(" "),
            ),
            _ => self.statement(node),
        }
    }
}

impl Lower<'_> {
    fn statement(&mut self, node: Node) -> Expr {
        let span = node.span();
        match node.kind() {
            "statement_block" | "ERROR" => self.block(node),
            "lexical_declaration"
            | "variable_declaration"
            | "sequence_expression"
            | "switch_body" => self.with_children(Kind::Block, node),
            "variable_declarator" => self.with_fields(Kind::Declare, node, &["name", "value"]),
            "return_statement" => self.with_first(Kind::Return, node),
            "throw_statement" => self.with_first(Kind::Throw, node),
            "break_statement" | "continue_statement" => self.with_text(Kind::Break, node),
            "for_in_statement" => {
                let mut parts =
                    self.with_fields(Kind::Loop, node, &["left", "right", "body"]).parts().to_vec();
                if self.field_text(node, "operator") == "in" {
                    parts[1] = parts[1].member("keys");
                }
                Expr::new(Kind::Loop, "", parts, span)
            }
            "for_statement" | "while_statement" | "do_statement" => self.counted_loop(node),
            "switch_case" | "switch_default" => {
                let mut body = self.lower_parts(node);
                body.retain(|statement| !statement.is(Kind::Break));
                let case =
                    Expr::new(Kind::Other, "case", vec![self.lower_field(node, "value")], span);
                Expr::new(
                    Kind::If,
                    "",
                    vec![case, Expr::of(Kind::Block, body), Expr::absent()],
                    span,
                )
            }
            "try_statement" => {
                let mut parts = vec![
                    self.lower_field(node, "body"),
                    Expr::absent(),
                    self.lower_field(node, "finalizer"),
                ];
                parts.extend(node.field("handler").map(|handler| {
                    self.with_fields(Kind::Catch, handler, &["types", "parameter", "body"])
                }));
                Expr::new(Kind::Try, "", parts, span)
            }
            "class_declaration" | "class" => {
                let members =
                    node.field("body").map(|body| self.lower_parts(body)).unwrap_or_default();
                let methods = members
                    .iter()
                    .filter(|member| member.is(Kind::Pair))
                    .map(|method| method.parts()[1].clone());
                let parts = vec![
                    Expr::of(Kind::List, []),
                    Expr::of(Kind::Block, methods.collect::<Vec<_>>()),
                    Expr::of(Kind::List, []),
                ];
                Expr::new(Kind::Class, self.field_text(node, "name"), parts, span)
            }
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "empty_statement"
            | "type_alias_declaration"
            | "interface_declaration"
            | "ambient_declaration" => Expr::absent(),
            _ => self.opaque(node),
        }
    }

    /// Function declarations come first, as they are hoisted.
    fn block(&mut self, node: Node) -> Expr {
        let mut statements = self.lower_parts(node);
        statements.sort_by_key(|statement| !statement.is(Kind::Function));
        Expr::new(Kind::Block, "", statements, node.span())
    }

    fn call(&mut self, kind: Kind, node: Node, callee: &str) -> Expr {
        let mut parts = vec![self.lower_field(node, callee)];
        match node.field("arguments") {
            Some(list) if list.kind() == "arguments" => parts.extend(self.lower_parts(list)),
            Some(template) => parts.push(self.tagged_table(template, &parts[0])),
            None => {}
        }
        if let (Kind::Name | Kind::Other, "require" | "import", [_, module]) =
            (parts[0].kind(), parts[0].text(), parts.as_slice())
            && module.is(Kind::Text)
        {
            return Expr::import("*", module.text());
        }
        // The TypeScript grammar reads `await f<T>(x)` as `(await f)<T>(x)`, and `!f<T>(x)` likewise.
        let is_misread = |link: &Expr| {
            matches!(link.kind(), Kind::Await | Kind::Not) && link.span().start == node.start_byte()
        };
        let call = Expr::new(kind, "", parts, node.span());
        match call.root() {
            prefix if is_misread(prefix) => {
                call.replace(prefix, &prefix.parts()[0]).wrapped(prefix.kind())
            }
            _ => call,
        }
    }

    /// The rows of a table written as a template after `each`, or else the template.
    fn tagged_table(&mut self, template: Node, tag: &Expr) -> Expr {
        let header = template.text(self.source).split("${").next().unwrap_or_default();
        let names: Vec<&str> = header.trim_start_matches('`').split('|').map(str::trim).collect();
        if tag.name() != "each" {
            return self.lower(template);
        }
        let cells =
            template.parts().into_iter().filter(|piece| piece.kind() == "template_substitution");
        let cells: Vec<Expr> = cells.map(|cell| self.lower(cell)).collect();
        let row = |row: &[Expr]| {
            let pairs = names
                .iter()
                .zip(row)
                .map(|(name, cell)| Expr::of(Kind::Pair, [Expr::string(name), cell.clone()]));
            Expr::of(Kind::Map, pairs.collect::<Vec<_>>())
        };
        Expr::new(Kind::List, "", cells.chunks(names.len()).map(row).collect(), template.span())
    }

    fn function(&mut self, node: Node) -> Expr {
        let parameters = match node.field("parameters") {
            Some(list) => self.lower_parts(list),
            None => node.field("parameter").map(|only| self.lower(only)).into_iter().collect(),
        };
        let parameters: Vec<Expr> =
            parameters.into_iter().filter(|parameter| !parameter.is(Kind::Instance)).collect();
        let mut body = self.lower_field(node, "body");
        if !body.is(Kind::Block) {
            body = body.wrapped(Kind::Return);
        }
        let modifiers: Vec<Expr> = node
            .text(self.source)
            .starts_with("async")
            .then(|| Expr::string("async"))
            .into_iter()
            .collect();
        let parts = vec![Expr::of(Kind::List, parameters), body, Expr::of(Kind::List, modifiers)];
        Expr::new(Kind::Function, self.field_text(node, "name"), parts, node.span())
    }

    fn binary(&mut self, node: Node) -> Expr {
        let (left, right) = (self.lower_field(node, "left"), self.lower_field(node, "right"));
        let operator = match self.field_text(node, "operator") {
            "==" => "~=",
            "!=" => "!~=",
            "!==" => "!===",
            other => other,
        };
        self.infix(operator, left, right, node)
    }

    /// A loop on a condition. Its counter stands for any of its values.
    fn counted_loop(&mut self, node: Node) -> Expr {
        let mut counters = Vec::new();
        self.lower_field(node, "initializer").walk(&mut |part| {
            if let (Kind::Declare, [name, _]) = (part.kind(), part.parts()) {
                counters.push(part.with_parts(vec![name.clone(), Expr::leaf(Kind::Name, "index")]));
            }
        });
        let condition = if node.kind() == "do_statement" {
            Expr::absent()
        } else {
            self.lower_field(node, "condition")
        };
        counters.push(Expr::new(
            Kind::Loop,
            "",
            vec![Expr::absent(), condition, self.lower_field(node, "body")],
            node.span(),
        ));
        Expr::new(Kind::Block, "", counters, node.span())
    }
}
