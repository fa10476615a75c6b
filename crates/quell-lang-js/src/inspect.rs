//! What the static gates need to know about a test file.

use quell_core::inspection::{Hazard, InspectedTest, Inspection, Token};
use quell_core::syntax::{NodeExt, error_spans, walk};
use quell_core::{Files, Span, Value};
use tree_sitter::Node;

use crate::names::{File, Import, Imported, Referent, Resolver, Target, import_in, imports_in};
use crate::suite::{self, Kind};
use crate::syntax::{self, bound_names, string_pieces};

pub const FORBIDDEN: &[(&str, Hazard)] = &[
    ("child_process", Hazard::Shell),
    ("cluster", Hazard::Shell),
    ("execa", Hazard::Shell),
    ("shelljs", Hazard::Shell),
    ("process.kill", Hazard::Shell),
    ("fs.rm", Hazard::FileDeletion),
    ("fs.rmSync", Hazard::FileDeletion),
    ("fs.rmdir", Hazard::FileDeletion),
    ("fs.rmdirSync", Hazard::FileDeletion),
    ("fs.unlink", Hazard::FileDeletion),
    ("fs.unlinkSync", Hazard::FileDeletion),
    ("fs.promises.rm", Hazard::FileDeletion),
    ("fs.promises.rmdir", Hazard::FileDeletion),
    ("fs.promises.unlink", Hazard::FileDeletion),
    ("fs-extra", Hazard::FileDeletion),
    ("rimraf", Hazard::FileDeletion),
    ("process.env", Hazard::Environment),
    ("import.meta.env", Hazard::Environment),
    ("dotenv", Hazard::Environment),
    ("net", Hazard::Network),
    ("tls", Hazard::Network),
    ("dgram", Hazard::Network),
    ("dns", Hazard::Network),
    ("http", Hazard::Network),
    ("https", Hazard::Network),
    ("http2", Hazard::Network),
    ("fetch", Hazard::Network),
    ("WebSocket", Hazard::Network),
    ("XMLHttpRequest", Hazard::Network),
    ("axios", Hazard::Network),
    ("node-fetch", Hazard::Network),
    ("undici", Hazard::Network),
    ("eval", Hazard::Eval),
    ("Function", Hazard::Eval),
    ("vm", Hazard::Eval),
];

pub fn inspect(path: &str, text: &str, files: &dyn Files) -> Inspection {
    let Ok(tree) = syntax::parse(path, text) else {
        return Inspection {
            syntax_errors: vec![Span::new(0, text.len())],
            ..Inspection::default()
        };
    };
    let root = tree.root_node();
    let resolver = Resolver::new(files);
    let mut file = File::new(path, text, root, &resolver);
    let mut inspection = Inspection { syntax_errors: error_spans(root), ..Inspection::default() };
    let mut declared = Vec::new();
    walk(root, |node| {
        let imports = imports_in(node, text);
        for (local, import) in &imports {
            inspection
                .unresolved_imports
                .extend(unresolved(&file, import, local).map(|it| (node.span(), it)));
            file.outline.imports.entry((*local).to_owned()).or_insert(import.clone());
        }
        if imports.is_empty() && node.kind().ends_with("_declaration") {
            let named = node.parts().into_iter().chain([node]).filter_map(|it| it.field("name"));
            declared.extend(named.flat_map(|name| bound_names(name, text)));
        }
        true
    });
    walk(root, |node| {
        let pieces = string_pieces(node, text).into_iter().flatten();
        inspection.strings.extend(pieces.map(|piece| (node.span(), piece)));
        let reference = reference(&file, node, &declared);
        let is_done = reference.is_some();
        inspection.references.extend(reference.map(|name| (node.span(), name)));
        !is_done
    });
    let tests = suite::blocks(root, text).into_iter().filter(|block| block.kind == Kind::Test);
    inspection.tests = tests
        .map(|test| InspectedTest {
            tokens: tokens(&file, test.body),
            span: test.call.span(),
            name: test.name,
        })
        .collect();
    inspection
}

fn unresolved(file: &File, import: &Import, local: &str) -> Option<String> {
    let Some(target) = file.resolver.target(file.path, &import.specifier) else {
        return Some(import.specifier.clone());
    };
    let is_missing = matches!(target, Target::File(_))
        && file.resolver.import(file.path, import, local).is_none();
    is_missing.then(|| format!("{local} from {}", import.specifier))
}

/// The full name of a variable or of a member of one, through any import.
fn reference(file: &File, node: Node, declared: &[&str]) -> Option<String> {
    if node.kind() == "member_expression" && file.source(node).starts_with("import.meta.") {
        return Some(file.source(node).to_owned());
    }
    if let Some(import) = import_in(node, file.text) {
        return Some(full_name(file, &import, ""));
    }
    let names = file
        .dotted(node)
        .filter(|_| !syntax::is_wrapper(node) && node.kind() != "type_identifier")?;
    let (first, rest) = match &names[..] {
        ["globalThis" | "global" | "window", first, rest @ ..] | [first, rest @ ..] => {
            (*first, rest)
        }
        [] => return None,
    };
    let root = match file.outline.imports.get(first) {
        Some(import) => full_name(file, import, first),
        None if declared.contains(&first) => format!("./{}#{first}", file.path),
        None => first.to_owned(),
    };
    Some([&[&*root], rest].concat().join("."))
}

fn full_name(file: &File, import: &Import, local: &str) -> String {
    let module = match (file.resolver.target(file.path, &import.specifier), &import.name) {
        (Some(Target::Package(package)), _) => {
            package.trim_start_matches("node:").replace('/', ".")
        }
        _ if let Some(Referent::Value(Value::Symbol(symbol))) =
            file.resolver.import(file.path, import, local) =>
        {
            return format!("{}#{}", symbol.module, symbol.name);
        }
        (Some(Target::File(path)), _) => format!("./{path}"),
        (None, _) => import.specifier.clone(),
    };
    match &import.name {
        Imported::Named(name) => format!("{module}.{name}"),
        Imported::Default | Imported::Whole => module,
    }
}

fn tokens(file: &File, function: Node) -> Vec<Token> {
    let mut locals: Vec<&str> = Vec::new();
    let mut tokens = Vec::new();
    walk(function, |node| {
        match node.kind() {
            "variable_declarator" => {
                locals.extend(node.field("name").iter().flat_map(|it| bound_names(*it, file.text)))
            }
            "formal_parameters" => locals.extend(bound_names(node, file.text)),
            _ => {}
        }
        let is_literal = node.is_named()
            && matches!(node.kind(), "string" | "template_string" | "number" | "unary_expression");
        let source = file.source(node);
        let token = match node.kind() {
            "comment" | ";" | "," => return false,
            _ if is_literal
                && let Some(value) = crate::literal::literal(node, file.text, &|_| None) =>
            {
                Token::Literal(value)
            }
            _ if node.child_count() > 0 => return true,
            "identifier" if let Some(at) = locals.iter().position(|local| *local == source) => {
                Token::Local(at as u32)
            }
            "identifier" => Token::Word(reference(file, node, &[]).unwrap_or_default()),
            _ => Token::Word(source.to_owned()),
        };
        tokens.push(token);
        false
    });
    tokens
}
