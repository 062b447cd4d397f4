//! The `<ST_METADATA>` block.
