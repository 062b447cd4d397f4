//! Lore.
