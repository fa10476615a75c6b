//! What the static gates need to know about a test file.

use quell_core::inspection::{InspectedTest, Inspection, Token};
use quell_core::paths::split;
use quell_core::syntax::{NodeExt, error_spans, walk};
use quell_core::{Files, Span, Value};
use tree_sitter::Node;

use crate::forbidden::{BACKTICKS, is_forbidden};
use crate::project::Package;
use crate::syntax::{
    File, ImportKind, arguments, class_symbol, fixed_pieces, full_name, is_name, literal, members,
    parse,
};

pub(crate) fn inspect(path: &str, text: &str, files: &dyn Files) -> Inspection {
    let Ok(tree) = parse(text) else {
        return Inspection {
            syntax_errors: vec![Span::new(0, text.len())],
            ..Inspection::default()
        };
    };
    let file = File::new(&tree, text);
    let mut inspection = Inspection {
        syntax_errors: error_spans(file.root),
        unresolved_imports: unresolved_imports(&file, &Package::of(path, files)),
        tests: tests(&file),
        ..Inspection::default()
    };
    walk(file.root, |node| {
        let names = references(&file, node).into_iter();
        inspection.references.extend(names.map(|name| (node.span(), name)));
        inspection.strings.extend(string(&file, node).map(|text| (node.span(), text)));
        node.kind() != "namespace_use_declaration"
    });
    inspection
}

/// Imports that PSR-4 places in one of the project's folders, and that no file declares.
fn unresolved_imports(file: &File, package: &Package) -> Vec<(Span, String)> {
    let has_folder = |folder: &str| !folder.is_empty() && !package.files.under(folder).is_empty();
    let imports = file.names.scopes.iter().flat_map(|scope| &scope.imports);
    let missing = imports.filter(|import| import.kind == ImportKind::Class).filter(|import| {
        let class = class_symbol(&import.target);
        let paths = package.expected_paths(&class);
        !class.module.trim_start_matches('\\').is_empty()
            && paths.iter().any(|path| has_folder(split(path).0))
            && !paths.iter().any(|path| has_folder(path.trim_end_matches(".php")))
            && package.declaring_file(&class).is_none()
    });
    missing.map(|import| (import.statement, import.target.clone())).collect()
}

fn references(file: &File, node: Node) -> Vec<String> {
    let class = |name: Option<Node>| file.class(name?).map(|class| full_name(&class));
    let name = match node.kind() {
        "function_call_expression" => return called_functions(file, node),
        "object_creation_expression" | "class_constant_access_expression" => {
            class(node.named_child(0))
        }
        "scoped_call_expression" | "scoped_property_access_expression" => {
            class(node.field("scope"))
        }
        "shell_command_expression" => Some(BACKTICKS.to_owned()),
        "variable_name" => Some(file.text(node).to_owned()).filter(|name| is_forbidden(name)),
        _ => None,
    };
    name.into_iter().collect()
}

/// The function itself, and one that it is handed by name, as in `array_map('unlink', …)`.
fn called_functions(file: &File, call: Node) -> Vec<String> {
    let called = file.called_function(call);
    let takes_callable = called.as_ref().is_some_and(|name| {
        ["call_user_func", "array_", "forward_static_call", "register_"]
            .iter()
            .any(|it| name.starts_with(it))
    });
    let passed = arguments(call).into_iter().filter(|_| takes_callable);
    let named = call.field("function").into_iter().chain(passed).filter_map(|it| string(file, it));
    called
        .into_iter()
        .chain(named.map(|name| name.trim_start_matches('\\').to_lowercase()))
        .collect()
}

fn string(file: &File, node: Node) -> Option<String> {
    match literal(node, file.text) {
        Some(Value::Str(text)) => Some(text),
        Some(Value::Bytes(bytes)) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        None if matches!(node.kind(), "encapsed_string" | "heredoc_body") => {
            Some(fixed_pieces(node, file.text).into_iter().flatten().collect())
        }
        _ => None,
    }
}

fn tests(file: &File) -> Vec<InspectedTest> {
    let methods = file.classes.iter().flat_map(|class| members(class.node));
    let tests = methods.filter(|it| it.kind() == "method_declaration" && file.is_test(*it));
    let inspect = |method: Node| {
        let start = file.docblock(method).unwrap_or(method).start_byte();
        Some(InspectedTest {
            name: file.name_of(method)?.to_owned(),
            span: Span::new(start, method.end_byte()),
            tokens: tokens(file, method),
        })
    };
    tests.filter_map(inspect).collect()
}

fn tokens(file: &File, method: Node) -> Vec<Token> {
    let (mut tokens, mut locals) = (Vec::new(), Vec::new());
    let mut read = |node: Node| {
        let text = file.text(node);
        let token = match node.kind() {
            "comment" => return false,
            "variable_name" if text != "$this" => {
                let known = locals.iter().position(|local| *local == text);
                Token::Local(known.unwrap_or_else(|| {
                    locals.push(text);
                    locals.len() - 1
                }) as u32)
            }
            "variable_name" => Token::Word(text.to_owned()),
            "null" | "boolean" => Token::Word(text.to_lowercase()),
            _ if is_name(node) => Token::Word(full_word(file, node)),
            _ => match signed_literal(file, node) {
                Some(value) => Token::Literal(value),
                None if node.child_count() == 0 => Token::Word(text.to_owned()),
                None => return true,
            },
        };
        tokens.push(token);
        false
    };
    let parts = ["attributes", "parameters", "body"].into_iter().filter_map(|it| method.field(it));
    parts.for_each(|part| walk(part, &mut read));
    tokens
}

fn signed_literal(file: &File, node: Node) -> Option<Value> {
    if node.kind() != "unary_op_expression" || file.operator(node) != "-" {
        return literal(node, file.text);
    }
    match literal(node.field("argument")?, file.text)? {
        Value::Int(number) => Some(Value::Int(-number)),
        other => Some(Value::float(-other.as_number()?)),
    }
}

/// A class or function in full, so that namesakes in two namespaces differ. Any other name as it is.
fn full_word(file: &File, name: Node) -> String {
    let first_in = name.parent().filter(|parent| parent.named_child(0) == Some(name));
    let full = first_in.and_then(|parent| references(file, parent).into_iter().next());
    full.unwrap_or_else(|| file.text(name).to_owned())
}
