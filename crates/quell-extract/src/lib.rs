//! Turns code into constraints, witnesses and test plans.
