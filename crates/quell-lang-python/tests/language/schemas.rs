use insta::assert_snapshot;
use quell_core::source::{Access, Function, Requirement};
use quell_core::{Value, apply_edits};

use crate::outline::signature;
use crate::support::{lower, project, run_python, show};

const MODELS: &str = r#"
from enum import Enum
from typing import Annotated, Literal, Optional
from annotated_types import MaxLen
from pydantic import Field, PositiveInt, conint, field_validator
from base import Model, Percent, TOP

class Size(str, Enum):
    SMALL = "s"
    LARGE = "l"

class Order(Model):
    count: int = Field(1, gt=0, le=TOP)
    code: Annotated[str, Field(pattern="^[A-Z]+$"), MaxLen(3)] = "A"
    stock: Optional[PositiveInt] = None
    floor: conint(ge=-2) = 0
    mode: Literal[
        "air", "sea"
    ] = "air"
    size: Size = Field(Size.SMALL, alias="Size")
    share: Percent = 1
    owner: str = Field(...)

    @field_validator("code")
    @classmethod
    def known(cls, code):
        return code
"#;

const BASE: &str = r#"
from typing import Annotated
import pydantic
TOP = 99
Percent = Annotated[int, pydantic.Field(ge=0, le=100)]
class Model(pydantic.BaseModel):
    id: int = pydantic.Field(0, lt=5)
"#;

fn order() -> Function {
    let functions = lower(&[("models.py", MODELS), ("base.py", BASE)]).functions;
    functions.into_iter().find(|function| matches!(function.access, Access::Schema(_))).unwrap()
}

#[test]
fn a_model_has_inherited_fields_and_its_own_rules() {
    let order = order();
    let rules = order.rules.iter().map(|rule| {
        let requirement = match &rule.requirement {
            Requirement::OneOf(values) => show(&Value::List(values.clone())),
            other => format!("{other:?}"),
        };
        format!("\n{} line {}: {requirement}", rule.field, rule.line)
    });
    assert_snapshot!(signature(&order) + &rules.collect::<String>());
    assert!(order.mentions.contains(&"known".to_owned()));
}

#[test]
fn each_removal_drops_its_own_rule_and_no_other() {
    let breakers = r#"[("count", 0), ("count", 100), ("code", "a"), ("code", "ABCD"), ("stock", 0), ("floor", -3),
        ("mode", "x"), ("Size", "x"), ("share", -1), ("share", 101), ("owner", None)]"#;
    let rules = order().rules;
    let script = format!(
        "import importlib\nfor index in range({}):\n    Order = importlib.import_module(f'v{{index}}').Order\n    \
         for number, (key, value) in enumerate({breakers}):\n        try: Order(**{{'owner': 'a', key: value}})\n        \
         except ValueError: continue\n        print(number, end=' ')",
        rules.len()
    );
    let texts: Vec<(String, String)> = rules
        .iter()
        .enumerate()
        .map(|(index, rule)| (format!("v{index}.py"), apply_edits(MODELS, &rule.removal)))
        .collect();
    let mut files = vec![("base.py", BASE), ("check.py", script.as_str())];
    files.extend(texts.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    assert_eq!(run_python(&project(&files), &["check.py"]), "0 1 2 3 4 5 6 7 8 9 10 ");
}
