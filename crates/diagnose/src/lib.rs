//! Findings about a deployment: rules, fixes and explanations.

mod simulation;
