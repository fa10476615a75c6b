//! A coding agent's JSON settings. Keys keep their order, and the file keeps its indentation.

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value, json};

use super::with_newlines_of;

type Object = Map<String, Value>;

pub fn add_stop_hook(text: &str) -> Result<Option<String>, String> {
    let mut settings = parse(text)?;
    let groups = object_at(&mut settings, "hooks")?.entry("Stop").or_insert(json!([]));
    let groups = groups.as_array_mut().ok_or("its `hooks.Stop` is not a list")?;
    let hooks = groups.iter().filter_map(|group| group["hooks"].as_array()).flatten();
    if hooks.filter_map(|hook| hook["command"].as_str()).any(|it| it.contains("quell hook")) {
        return Ok(None);
    }
    groups.push(json!({ "hooks": [{ "type": "command", "command": "quell hook" }] }));
    Ok(Some(print(&settings, text)))
}

pub fn add_server(text: &str) -> Result<Option<String>, String> {
    let mut settings = parse(text)?;
    let servers = object_at(&mut settings, "mcpServers")?;
    if servers.contains_key("quell") {
        return Ok(None);
    }
    servers.insert("quell".to_owned(), json!({ "command": "quell", "args": ["mcp"] }));
    Ok(Some(print(&settings, text)))
}

fn parse(text: &str) -> Result<Object, String> {
    if text.trim().is_empty() {
        return Ok(Object::new());
    }
    serde_json::from_str(text).map_err(|error| format!("it is not a JSON object: {error}"))
}

fn object_at<'a>(parent: &'a mut Object, key: &str) -> Result<&'a mut Object, String> {
    let value = parent.entry(key).or_insert(json!({}));
    value.as_object_mut().ok_or_else(|| format!("its `{key}` is not an object"))
}

fn print(settings: &Object, original: &str) -> String {
    let mut indents = original.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indents.find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut json = Vec::new();
    let formatter = PrettyFormatter::with_indent(indent.as_bytes());
    let written = settings.serialize(&mut Serializer::with_formatter(&mut json, formatter));
    written.expect("JSON that was read can be written");
    with_newlines_of(original, &(String::from_utf8_lossy(&json) + "\n"))
}
