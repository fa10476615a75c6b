//! What `gate`, `audit`, `review` and `verify` report.
