//! What a body mentions, and what it does with its parameters.

use quell_core::Value;
use quell_core::source::{Function, Param, Type};
use quell_core::syntax::{NodeExt, walk};
use tree_sitter::Node;

use super::condition::{class_constant, tested_type};
use super::doc_type::any_array;
use crate::syntax::{Evaluator, File, arguments, fixed_pieces, is_closure, is_identifier, literal};

/// Fills in mentions, literals and the uses of parameters. A closure counts as part of the body.
pub(super) fn describe<'t>(file: &File<'t>, node: Node<'t>, function: &mut Function) {
    let Some(body) = node.field("body") else { return };
    let (mut thrown_until, mut nested_until) = (0, 0);
    walk(body, |node| {
        match node.kind() {
            "throw_expression" => thrown_until = thrown_until.max(node.end_byte()),
            "yield_expression" if node.start_byte() >= nested_until => function.is_generator = true,
            kind if is_closure(node) || kind == "declaration_list" => {
                nested_until = nested_until.max(node.end_byte());
            }
            _ => {}
        }
        mention(file, node).into_iter().for_each(|name| add(&mut function.mentions, name));
        if node.start_byte() >= thrown_until {
            literals(file, node).into_iter().for_each(|value| add(&mut function.literals, value));
        }
        note_uses(file, node, &mut function.params);
        true
    });
}

fn add<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}

fn mention(file: &File, node: Node) -> Option<String> {
    let own_name = |node: Node| file.text(node).rsplit(['\\', '$']).next().map(str::to_owned);
    let name = match node.kind() {
        "function_call_expression" => node.field("function").and_then(own_name),
        "scoped_call_expression" if file.name_of(node) == Some("__construct") => {
            node.field("scope").and_then(|scope| file.class(scope)).map(|class| class.name)
        }
        "scoped_call_expression"
        | "member_call_expression"
        | "nullsafe_member_call_expression"
        | "member_access_expression"
        | "nullsafe_member_access_expression"
        | "scoped_property_access_expression" => node.field("name").and_then(own_name),
        "class_constant_access_expression" => node.parts().pop().and_then(own_name),
        "object_creation_expression" => {
            node.named_child(0).and_then(|name| file.class(name)).map(|class| class.name)
        }
        "cast_expression" if file.text(node).starts_with("(string)") => {
            Some("__toString".to_owned())
        }
        // A method that is passed as `[$this, 'name']`.
        "array_creation_expression" => match node.parts()[..] {
            [object, name]
                if matches!(file.text(object), "$this" | "self::class" | "__CLASS__") =>
            {
                Some(file.text(name).trim_matches(['\'', '"']).to_owned())
            }
            _ => None,
        },
        _ => None,
    };
    name.filter(|name| is_identifier(name))
}

fn literals<'t>(file: &File<'t>, node: Node<'t>) -> Vec<Value> {
    match node.kind() {
        "integer" | "float" | "string" | "nowdoc" => literal(node, file.text).into_iter().collect(),
        "encapsed_string" => match literal(node, file.text) {
            Some(whole) => vec![whole],
            None => fixed_pieces(node, file.text).into_iter().flatten().map(Value::Str).collect(),
        },
        "class_constant_access_expression" | "unary_op_expression" => {
            let is_scalar = |value: &Value| {
                matches!(value, Value::Int(_) | Value::Float(_) | Value::Str(_))
                    || class_constant(value).is_some()
            };
            Evaluator::new(file).value(node).filter(is_scalar).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// Notes what `node` does with any parameter among its direct operands.
fn note_uses<'t>(file: &File<'t>, node: Node<'t>, params: &mut [Param]) {
    let mut note = |operand: Option<Node>, ty: Option<Type>, member: Option<&str>| {
        let name = operand.and_then(|operand| file.variable(operand));
        if let Some(param) = params.iter_mut().find(|param| Some(param.name.as_str()) == name) {
            ty.into_iter().for_each(|ty| add(&mut param.used_as, ty));
            member.into_iter().for_each(|member| add(&mut param.members, member.to_owned()));
        }
    };
    let key = |node: Option<&Node>| match literal(*node?, file.text)? {
        Value::Str(key) => Some(key),
        _ => None,
    };
    match node.kind() {
        "foreach_statement" => note(node.named_child(0), Some(any_array()), None),
        "subscript_expression" => {
            let key = key(node.parts().get(1));
            note(node.named_child(0), Some(any_array()), key.as_deref());
        }
        "member_call_expression" | "member_access_expression" => {
            note(node.field("object"), None, file.name_of(node).filter(|it| is_identifier(it)));
        }
        "binary_expression" => {
            let ty = match file.operator(node).as_str() {
                "+" | "-" | "*" | "/" | "%" | "<" | "<=" | ">" | ">=" => Some(Type::Int),
                "." => Some(Type::Str),
                "instanceof" => node.field("right").and_then(|it| file.class(it)).map(Type::Named),
                _ => None,
            };
            ["left", "right"].iter().for_each(|side| note(node.field(side), ty.clone(), None));
        }
        "function_call_expression" => {
            note(node.field("function"), Some(Type::Callable), None);
            let (name, arguments) =
                (file.called_function(node).unwrap_or_default(), arguments(node));
            if name == "array_key_exists" {
                let key = key(arguments.first());
                return note(arguments.get(1).copied(), Some(any_array()), key.as_deref());
            }
            for (index, argument) in arguments.into_iter().enumerate() {
                note(Some(argument), argument_type(&name, index), None);
            }
        }
        _ => {}
    }
}

/// What a function of the standard library takes at a position.
fn argument_type(function: &str, index: usize) -> Option<Type> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| function.starts_with(prefix));
    match (function, index) {
        ("explode" | "preg_match" | "preg_match_all" | "preg_split", 1) => Some(Type::Str),
        ("preg_replace" | "preg_replace_callback" | "str_replace", 2) => Some(Type::Str),
        ("implode" | "in_array" | "array_map", 1) => Some(any_array()),
        ("call_user_func" | "call_user_func_array" | "array_map", 0) => Some(Type::Callable),
        ("in_array" | "array_search", _) | (_, 1..) => None,
        ("count" | "reset" | "end" | "sort", _) => Some(any_array()),
        ("fread" | "fwrite" | "fclose" | "feof" | "fseek" | "stream_get_meta_data", _) => {
            tested_type("resource")
        }
        _ if starts(&["array_"]) => Some(any_array()),
        _ if starts(&["str", "substr", "mb_", "ctype_", "parse_", "json_decode"]) => {
            Some(Type::Str)
        }
        _ if function.ends_with("trim") => Some(Type::Str),
        _ => tested_type(function.strip_prefix("is_")?),
    }
}
