//! The boundary with JavaScript.

mod tags;
