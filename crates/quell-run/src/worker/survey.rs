//! One run of the existing tests, resumed after any that takes the worker down.

use std::time::Duration;

use quell_core::runner::{RunError, Survey, SurveyedTest, TestId, TestResult};

use super::link::{LOAD_LIMIT, Link};
use super::refusals::refusals_in;
use super::{limit_after_begin, one_line, test_result};
use crate::protocol::reply::Reply;
use crate::protocol::request;

const TEST_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn survey(link: &mut Link, files: &[String]) -> Result<Survey, RunError> {
    let mut survey = Survey::default();
    loop {
        let mut begun: Option<TestId> = None;
        let skip = settled(&survey);
        let request = request::survey(files, &skip, TEST_TIMEOUT);
        let lost = link.exchange(request, |reply, sandbox| {
            match reply {
                Reply::Begin(test) => return limit_after_begin(begun.insert(test), TEST_TIMEOUT),
                Reply::Test(mut reply) => {
                    begun = None;
                    survey.tests.push(SurveyedTest {
                        duration: Duration::from_micros(reply.micros),
                        hits: std::mem::take(&mut reply.hits),
                        result: test_result(reply, sandbox),
                    });
                }
                Reply::Load(hits) => survey.hits_at_load.extend(hits),
                Reply::Broken { file, message } => {
                    survey.broken_files.push((file, one_line(&sandbox.scrub(&message))));
                }
                Reply::Blocked(what) => survey.blocked.push(sandbox.scrub(&what)),
                _ => {}
            }
            LOAD_LIMIT
        })?;
        let Some(lost) = lost else { return Ok(tidied(survey, link)) };
        match begun.filter(|test| !skip.contains(test)) {
            Some(test) if test.name.is_empty() => {
                survey.broken_files.push((test.file, lost.message))
            }
            Some(test) => survey.tests.push(SurveyedTest {
                result: TestResult { test, status: lost.status, message: lost.message },
                duration: TEST_TIMEOUT,
                hits: Vec::new(),
            }),
            None if settled(&survey).len() > skip.len() => {}
            None => return Err(lost.into()),
        }
    }
}

/// The tests and files that need not be tried again.
fn settled(survey: &Survey) -> Vec<TestId> {
    let tests = survey.tests.iter().map(|test| test.result.test.clone());
    let files = survey.broken_files.iter();
    let files = files.map(|(file, _)| TestId { file: file.clone(), name: String::new() });
    let mut settled: Vec<TestId> = tests.chain(files).collect();
    settled.sort();
    settled.dedup();
    settled
}

fn tidied(mut survey: Survey, link: &Link) -> Survey {
    survey.hits_at_load.sort();
    survey.hits_at_load.dedup();
    survey.broken_files.sort();
    survey.broken_files.dedup_by(|one, other| one.0 == other.0);
    if survey.blocked.is_empty() {
        let messages = survey.broken_files.iter().map(|(_, message)| message);
        survey.blocked.extend(messages.flat_map(|message| refusals_in(message)).map(str::to_owned));
    }
    survey.blocked.sort();
    survey.blocked.dedup();
    survey.remedy = link.remedy(&survey.blocked);
    survey
}
