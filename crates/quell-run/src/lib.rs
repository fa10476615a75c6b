//! Sandboxed worker processes with timeouts and cancellation.
