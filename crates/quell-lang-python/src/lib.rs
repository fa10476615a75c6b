//! Python support for Quell.
