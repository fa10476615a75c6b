//! Reports cut to what is worth an agent's context.

use quell_core::constraint::Outcome;
use quell_report::{find, findings};
use serde_json::{Value, json};

const PAGE: usize = 25;
const MAX_CHARS: usize = 2000;

/// The constraints that need attention, bugs first and then what the agent must write itself.
pub fn constraints(report: &find::Report, offset: usize) -> Value {
    let is_news =
        |it: &&find::Constraint| !matches!(it.outcome, Outcome::Covered | Outcome::Ignored);
    let mut news: Vec<_> = report.constraints.iter().filter(is_news).collect();
    news.sort_by_key(|it| (!it.contradicts_docs(), it.reason.is_none()));
    let entry = |constraint| {
        let mut entry = json!(constraint);
        if let Some(fields) = entry.as_object_mut() {
            fields.retain(|key, _| !["language", "gates", "evidence"].contains(&key.as_str()));
        }
        entry
    };
    let mut result = whole(report);
    result["constraints"] = news.into_iter().map(entry).collect();
    page(result, "constraints", offset)
}

/// Every constraint with its evidence, for a report that has few.
pub fn whole(report: &find::Report) -> Value {
    json!({
        "summary": report.summary,
        "constraints": report.constraints,
        "files_written": report.files_written,
        "notices": report.notices,
        "runner_errors": report.runner_errors,
    })
}

pub fn findings(report: &findings::Report, offset: usize) -> Value {
    let result = json!({
        "ok": report.ok,
        "headline": report.headline,
        "findings": report.findings.iter().map(findings::wire).collect::<Vec<_>>(),
        "notes": report.notes,
    });
    page(result, "findings", offset)
}

fn page(mut result: Value, key: &str, offset: usize) -> Value {
    let Some(list) = result[key].as_array_mut() else { return result };
    let total = list.len();
    *list = list.drain(..).skip(offset).take(PAGE).collect();
    result["total"] = total.into();
    if total.saturating_sub(offset) > PAGE {
        result["next_offset"] = (offset + PAGE).into();
    }
    result
}

/// Bounds every text and list, and says where it has cut.
pub fn clipped(value: Value) -> Value {
    match value {
        Value::String(text) => match text.char_indices().nth(MAX_CHARS) {
            Some((end, _)) => format!("{}… (cut)", &text[..end]).into(),
            None => text.into(),
        },
        Value::Array(items) => {
            let more = (items.len() > PAGE).then(|| format!("… and {} more", items.len() - PAGE));
            items.into_iter().take(PAGE).map(clipped).chain(more.map(Value::from)).collect()
        }
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key, clipped(value))).collect()
        }
        plain => plain,
    }
}
