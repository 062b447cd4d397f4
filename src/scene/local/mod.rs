//! local/mod
