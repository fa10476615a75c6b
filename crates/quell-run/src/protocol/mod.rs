//! What Quell and a worker script say to each other.
//!
//! A worker reads requests from descriptor 3 and writes replies to descriptor 4, both blocking pipes,
//! one JSON value a line, in well-formed Unicode. It exits when descriptor 3 ends. Its stdin is empty,
//! and its stdout and stderr are shown only if it dies while starting. Paths are relative to `root`,
//! with `/`. A reply may leave out any field that is empty, false, zero or unknown.
//!
//! Each request is an object with an `op`, and is answered by any number of replies and then `"done"`.
//!
//! | `op` | Fields | Replies |
//! |---|---|---|
//! | `start` | `root`, `temp`, `worker`, `hit_limit`, `watched: [{path, text}]`, `settings` | none |
//! | `survey` | `files` (empty for all), `skip: [TEST]`, `timeout_ms` | `begin`, `test`, `load`, `broken`, `blocked` |
//! | `probe` | `source`, `test_file`, `probes: [{code, fixtures, seed}]`, `operands`, `in_detail`, `violation`, `texts` | an `observation` for each probe, in order |
//! | `run` | `trials: [{tests: [TEST], candidate_file, violation, stop_at_failure, timeout_ms}]`, `texts` | for each trial in order: `begin`, `test`, then one `trial` |
//! | any other | as given to [`crate::Worker::ask`] | one `answer` |
//!
//! - `TEST` is `{file, name}`. In `skip` and `begin`, an empty name stands for the whole file.
//! - Texts repeat, so `probe` and `run` give each as an **index** into `texts`.
//!   `candidate_file` is null or `{path, text}`. `violation` is null or `{acts_at_load, files}`, each
//!   file being `{path, original, text, edits: [{span: {start, end}, text}], function}`. Edits hold
//!   strings and byte offsets into the original. `function` is null or `{start, end, first_line,
//!   last_line}`, its place in the violated text.
//!
//! | Reply | Meaning |
//! |---|---|
//! | `{"begin": TEST}` | Optional. This test or file is to blame if the worker now dies or hangs |
//! | `{"test": {file, name, status, message, micros, hits}}` | `status` is `passed`, `failed`, `errored`, `not-run`, `timed-out` or `crashed`. A trial's tests that get no reply are not run |
//! | `{"trial": {violation_loaded, loaded_instead, effects}}` | Ends a trial |
//! | `{"load": [HIT]}` | Hits outside any test |
//! | `{"broken": {file, message}}` | A test file did not load |
//! | `{"blocked": TEXT}` | What the sandbox kept a test, or the runner before a `setup`, from doing |
//! | `{"observation": {returned, raised, reached_act, hits, operands: [{mark, left, right}], effects, warned, is_volatile}}` | With neither `returned` nor `raised`, the probe was stopped |
//! | `{"environment": [TEXT]}` | Values put into the environment since the start. Send them before any reply that may hold one |
//! | `{"read": [PATH]}` | The absolute paths of files that were read or loaded, sent in the same way. Libraries and source files may be left out |
//! | `{"alive": MILLISECONDS}` | The next reply is due within this time |
//! | `{"answer": ANY}` | |
//! | `{"setup": {problem, advice}}`, `{"error": TEXT}` | Ends the request with an error, in place of `"done"` |
//!
//! - `returned` is `{class, literal, length, laziness, lineage, properties: [[name, LITERAL]], keys, text}`,
//!   and `raised` is `{class, lineage, message, origin, place, fields}`, as in
//!   [`quell_core::observation`]. `class` is `{module, name}`. `laziness` is `iterator`,
//!   `async-iterator`, `awaitable`, `callable` or `context-manager`.
//! - A `LITERAL` (also `literal`, `left` and `right`, where null is a value) is null, a boolean, an
//!   integer, a string, an array for a list, `{"float": "1.5"}` (also `nan`, `inf`, `-inf`),
//!   `{"bytes": [0]}`, `{"tuple": []}`, `{"set": []}`, `{"map": [[key, value]]}` or `{"undefined": true}`.
//!
//! # Crashes and hangs
//!
//! Unless `alive` says otherwise, the next reply is due within the test's timeout and two seconds after
//! a test's `begin`, within three seconds after an `observation`, and within two minutes elsewhere. A
//! worker that is late or dies is ended with all its processes, and started again. The first unanswered
//! probe is then stopped, or the test that had begun has timed out or crashed, and the rest is sent anew:
//! the later probes, the later trials, or the survey with all that has been reported in `skip`.
//!
//! Workers need not scrub anything: Quell does so for every reply.

mod literal;
pub(crate) mod reply;
pub(crate) mod request;
