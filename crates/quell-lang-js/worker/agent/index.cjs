// The agent: does one job inside a started runner, whichever that is.
'use strict';

const { runPass } = require('./pass.cjs');
const { Prober } = require('./prober.cjs');
const { tellReads } = require('./reads.cjs');

/**
 * @param {Link} link
 * @param {(job: Job) => Stage} stageFor
 */
async function work(link, stageFor) {
  /** @type {Job} */
  const job = await link.receive();
  link.send({ hello: true });
  tellReads(link.send);
  const stage = stageFor(job);
  if (job.kind === 'probes') {
    const prober = new Prober(job, stage, link);
    for (let batch; (batch = await link.receive());) await prober.run(batch);
    prober.close();
  }
  for (const pass of job.passes) await runPass(job, pass, stage, link);
  link.send({ farewell: true });
}

module.exports = { work };
