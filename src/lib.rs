//! Scenekeeper's core: every decision that the extension makes.
//!
//! Read [`engine::Engine`] first, then [`story::Story`]. Each group of modules below builds on those above it.

#[macro_use]
pub mod phrase;

pub mod chat;
pub mod reply;
pub mod stored;
pub mod tag;
pub mod template;

pub mod lore;
pub mod provider;
pub mod queue;
pub mod settings;

pub mod story;

pub mod recap;
pub mod scene;

pub mod engine;

#[cfg(target_arch = "wasm32")]
pub mod wasm;
