//! Finding where scenes end.

pub mod answer;
pub mod excerpt;
pub mod local;
pub mod rules;
