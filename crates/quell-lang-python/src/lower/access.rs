//! How a test can call a function, and whether it should.

use quell_core::source::{Access, Visibility};
use quell_core::{Operator, Symbol, Value};

use super::class_symbol;
use crate::syntax::Node;
use crate::vocabulary::is_private;

const VALIDATORS: [&str; 4] = ["field_validator", "model_validator", "validator", "root_validator"];
const HOOKS: [&str; 4] =
    ["__post_init__", "__attrs_post_init__", "__attrs_pre_init__", "model_post_init"];

/// Whether a framework calls this method while it builds an instance.
pub fn is_hook(method: Node) -> bool {
    HOOKS.contains(&method.name()) || method.decorator(&VALIDATORS).is_some()
}

pub fn access(function: Node) -> Access {
    let name = function.name();
    let Some(class) = function.enclosing() else {
        return Access::Path(Value::Symbol(Symbol::new(&function.source.module, name)));
    };
    let has = |names: &[&str]| function.decorator(names).is_some();
    if !class.is("class_definition")
        || is_hook(function)
        || matches!(name, "__init_subclass__" | "__class_getitem__")
    {
        Access::Indirect
    } else if matches!(name, "__init__" | "__new__") {
        Access::Constructor
    } else if has(&["staticmethod", "classmethod"]) {
        Access::Path(Value::Symbol(class_symbol(class)).member(name))
    } else if has(&["setter"]) {
        Access::Setter
    } else if has(&["deleter"]) {
        Access::Operator(Operator::DeleteMember(name.to_owned()))
    } else if has(&["getter"])
        || function.decorators().any(|decorator| decorator.last_name().ends_with("property"))
    {
        Access::Getter
    } else {
        name.strip_prefix("__")
            .and_then(|name| special(name.strip_suffix("__")?))
            .unwrap_or(Access::Method)
    }
}

const INFIX: [(&str, &str); 19] = [
    ("eq", "=="),
    ("ne", "!="),
    ("lt", "<"),
    ("le", "<="),
    ("gt", ">"),
    ("ge", ">="),
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("matmul", "@"),
    ("truediv", "/"),
    ("floordiv", "//"),
    ("mod", "%"),
    ("pow", "**"),
    ("and", "&"),
    ("or", "|"),
    ("xor", "^"),
    ("lshift", "<<"),
    ("rshift", ">>"),
];

fn special(name: &str) -> Option<Access> {
    Some(match name {
        "getitem" => Access::Operator(Operator::Index),
        "setitem" => Access::Operator(Operator::SetIndex),
        "delitem" => Access::Operator(Operator::DeleteIndex),
        "contains" => Access::Operator(Operator::Contains),
        "call" => Access::Invoke,
        "iter" => Access::Iterate,
        "enter" => Access::Enter,
        "len" | "str" | "repr" | "hash" | "bool" | "int" | "float" | "bytes" | "abs" | "round"
        | "format" | "reversed" | "next" | "divmod" | "getattr" | "setattr" | "delattr" => {
            Access::Builtin(Symbol::builtin(name))
        }
        "neg" | "pos" | "invert" | "index" | "iadd" | "isub" | "imul" | "ior" | "iand" | "ixor" => {
            Access::Builtin(Symbol::new("operator", name))
        }
        _ => {
            let (_, sign) = INFIX.iter().find(|(method, _)| *method == name)?;
            Access::Operator(Operator::Infix((*sign).to_owned()))
        }
    })
}

/// The special method that an operator calls on its left operand.
pub fn method_of(sign: &str) -> Option<String> {
    INFIX.iter().find(|(_, known)| *known == sign).map(|(method, _)| format!("__{method}__"))
}

/// Of a function or class: the least visible of itself and what is around it.
pub fn visibility(definition: Node) -> Visibility {
    let name = definition.name();
    let around = definition.enclosing();
    let is_mangled = around.is_some() && name.starts_with("__") && is_private(name);
    if is_mangled
        || around.is_some_and(|around| around.is("function_definition"))
        || definition.ancestors().any(Node::is_main_block)
        || definition.source.path.ends_with("__main__.py")
            && !definition.source.text.contains("__main__")
    {
        return Visibility::Hidden;
    }
    let own = if is_private(name) { Visibility::Internal } else { Visibility::Public };
    own.max(around.map(visibility).unwrap_or_default())
}
