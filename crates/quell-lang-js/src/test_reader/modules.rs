//! Imports and exports, as bindings. A module's default export is the variable `default`.

use quell_core::syntax::{NodeExt, walk};
use quell_core::test_model::{Expr, Kind, Lowering};
use tree_sitter::Node;

use super::lower::Lower;

impl Lower<'_> {
    pub(super) fn import(&mut self, node: Node) -> Expr {
        let module = self.lower_field(node, "source");
        let mut bindings = Vec::new();
        walk(node, |part| {
            let (local, exported) = match part.kind() {
                "import_specifier" => {
                    (part.field("alias").or(part.field("name")), self.field_text(part, "name"))
                }
                "identifier" => (Some(part), "*"),
                _ => return true,
            };
            let value =
                Expr::import(if exported == "default" { "*" } else { exported }, module.text());
            bindings.extend(local.map(|local| declare(local.text(self.source), value, part)));
            false
        });
        Expr::new(Kind::Block, "", bindings, node.span())
    }

    pub(super) fn export(&mut self, node: Node) -> Expr {
        let is_default = node.text(self.source).starts_with("export default");
        if let Some(inner) = node.field("declaration").or(node.field("value")) {
            let inner = self.lower(inner);
            return match inner.kind() {
                _ if !is_default => inner,
                Kind::Function | Kind::Class if !inner.text().is_empty() => Expr::of(
                    Kind::Block,
                    [inner.clone(), declare("default", Expr::leaf(Kind::Name, inner.text()), node)],
                ),
                _ => declare("default", inner, node),
            };
        }
        let module = self.lower_field(node, "source");
        let specifiers = node
            .parts()
            .into_iter()
            .flat_map(|clause| clause.parts())
            .filter(|one| one.kind() == "export_specifier");
        let bindings = specifiers.map(|specifier| {
            let name = self.field_text(specifier, "name");
            let value = module
                .as_text()
                .map_or_else(|| Expr::leaf(Kind::Name, name), |module| Expr::import(name, module));
            declare(
                specifier.field("alias").map_or(name, |alias| alias.text(self.source)),
                value,
                specifier,
            )
        });
        Expr::new(Kind::Block, "", bindings.collect(), node.span())
    }

    /// An assignment, which may be a CommonJS export.
    pub(super) fn assignment(&mut self, node: Node) -> Expr {
        let (target, value) = (self.lower_field(node, "left"), self.lower_field(node, "right"));
        match target.names().as_slice() {
            ["module", "exports"] => declare("default", value, node),
            ["module", "exports", name] | ["exports", name] => declare(name, value, node),
            _ => Expr::new(Kind::Assign, "", vec![target, value], node.span()),
        }
    }
}

fn declare(name: &str, value: Expr, node: Node) -> Expr {
    Expr::new(Kind::Declare, "", vec![Expr::leaf(Kind::Name, name), value], node.span())
}
