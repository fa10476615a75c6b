//! The tags of a JSDoc comment or a PHP docblock.
