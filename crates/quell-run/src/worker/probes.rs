//! A batch of probes, of which any may take the worker down.

use std::time::Duration;

use quell_core::observation::Observation;
use quell_core::runner::{ProbeBatch, RunError};

use super::link::{LOAD_LIMIT, Link};
use crate::protocol::reply::Reply;
use crate::protocol::request;

const PROBE_LIMIT: Duration = Duration::from_secs(3);

/// After this many losses with no answer between them, the fault is in loading and not in a probe.
const FRUITLESS_RESTARTS: usize = 5;

pub(super) fn probe(link: &mut Link, batch: &ProbeBatch) -> Result<Vec<Observation>, RunError> {
    let count = batch.probes.len();
    let mut observations: Vec<Observation> = Vec::with_capacity(count);
    let mut fruitless = 0;
    while observations.len() < count && fruitless < FRUITLESS_RESTARTS {
        let request = request::probe(batch, &batch.probes[observations.len()..]);
        let lost = link.exchange(request, |reply, sandbox| {
            let Reply::Observation(reply) = reply else { return LOAD_LIMIT };
            let mut observation = Observation::from(*reply);
            sandbox.scrubber.observation(&mut observation);
            observations.push(observation);
            fruitless = 0;
            PROBE_LIMIT
        })?;
        if lost.is_some() {
            observations.push(Observation::default());
            fruitless += 1;
        } else if observations.len() != count {
            let given = observations.len();
            return Err(RunError::Worker(format!("{given} observations for {count} probes")));
        }
    }
    observations.resize_with(count, Observation::default);
    Ok(observations)
}
