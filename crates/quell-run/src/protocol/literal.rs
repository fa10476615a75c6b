//! Plain data as workers write it.

use quell_core::Value;
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

/// `None` where the worker sent nothing, or something that the model cannot hold.
#[derive(Debug, Default)]
pub(crate) struct Literal(pub Option<Value>);

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Json::deserialize(deserializer).map(|json| Self(value(json)))
    }
}

fn value(json: Json) -> Option<Value> {
    Some(match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(truth),
        Json::Number(number) => Value::Int(number.as_i64()?),
        Json::String(text) => Value::Str(text),
        Json::Array(_) => Value::List(items(json)?),
        Json::Object(tagged) => {
            let (tag, content) = tagged.into_iter().next()?;
            match tag.as_str() {
                "undefined" => Value::Undefined,
                "float" => Value::float(content.as_str()?.parse().ok()?),
                "bytes" => Value::Bytes(serde_json::from_value(content).ok()?),
                "tuple" => Value::Tuple(items(content)?),
                "set" => Value::Set(items(content)?),
                "map" => Value::Map(items(content)?.iter().map(entry).collect::<Option<_>>()?),
                _ => return None,
            }
        }
    })
}

fn items(json: Json) -> Option<Vec<Value>> {
    let Json::Array(items) = json else { return None };
    items.into_iter().map(value).collect()
}

fn entry(pair: &Value) -> Option<(Value, Value)> {
    let [key, value] = pair.items()? else { return None };
    Some((key.clone(), value.clone()))
}
