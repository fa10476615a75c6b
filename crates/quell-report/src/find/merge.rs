//! Joining the shards of a run into the report that one machine would have given.

use std::collections::BTreeMap;

use super::{Report, Shard, Summary};

/// Why reports cannot be joined. The first line is the problem, and the second what to do.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MergeError {
    #[error("{name} is not a report of `quell find`: {cause}\n{MAKE_SHARDS}")]
    NotAReport { name: String, cause: String },
    #[error("{0} has a schema that this Quell does not read\nUse one version of Quell throughout.")]
    OtherSchema(String),
    #[error("{0} is not a shard\n{MAKE_SHARDS}")]
    NotAShard(String),
    #[error("{0} and {1} are shards of different runs\n{ONE_RUN}")]
    Mismatched(String, String),
    #[error("{0} and {1} are the same shard\nName each shard once.")]
    Repeated(String, String),
    #[error("shard {index}/{count} is missing\nName the reports of all shards.")]
    Missing { index: usize, count: usize },
}

const MAKE_SHARDS: &str = "Make each part with `quell find --shard K/N --format json`.";
const ONE_RUN: &str =
    "Run every shard on the same commit, with the same N, options, settings and version of Quell.";

/// Takes each shard as a name for messages, and its JSON.
pub fn merge(shards: &[(String, String)]) -> Result<Report, MergeError> {
    let mut parts = BTreeMap::<usize, (&String, Shard, Report)>::new();
    for (name, json) in shards {
        let (shard, report) = parse(name, json)?;
        if let Some((other, known, _)) = parts.values().next()
            && (known.count, &known.inputs) != (shard.count, &shard.inputs)
        {
            return Err(MergeError::Mismatched(other.to_string(), name.clone()));
        }
        if let Some((other, ..)) = parts.insert(shard.index, (name, shard, report)) {
            return Err(MergeError::Repeated(other.clone(), name.clone()));
        }
    }
    let count = parts.values().next().map_or(1, |(_, shard, _)| shard.count);
    if let Some(index) = (1..=count).find(|index| !parts.contains_key(index)) {
        return Err(MergeError::Missing { index, count });
    }
    let reports = parts.into_values().map(|(.., report)| report);
    let mut whole = reports.reduce(join).expect("the first shard is there");
    whole.settle();
    whole.summary = Summary::of(&whole.constraints);
    Ok(whole)
}

fn parse(name: &str, json: &str) -> Result<(Shard, Report), MergeError> {
    let not_a_report = |error: serde_json::Error| MergeError::NotAReport {
        name: name.to_owned(),
        cause: error.to_string(),
    };
    let json: serde_json::Value =
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(not_a_report)?;
    if json.get("schema").is_some_and(|schema| *schema != crate::SCHEMA) {
        return Err(MergeError::OtherSchema(name.to_owned()));
    }
    let mut report: Report = serde_json::from_value(json).map_err(not_a_report)?;
    let shard = report.shard.take().filter(|shard| (1..=shard.count).contains(&shard.index));
    Ok((shard.ok_or_else(|| MergeError::NotAShard(name.to_owned()))?, report))
}

fn join(mut whole: Report, part: Report) -> Report {
    whole.constraints.extend(part.constraints);
    whole.files_written.extend(part.files_written);
    whole.notices.extend(part.notices);
    whole.runner_errors.extend(part.runner_errors);
    whole
}
