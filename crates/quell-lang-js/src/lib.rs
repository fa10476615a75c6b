//! JavaScript and TypeScript support for Quell.
