//! Scenekeeper's core: every decision that the extension makes.

#[macro_use]
pub mod phrase;

pub mod chat;
pub mod reply;
pub mod tag;
pub mod template;

pub mod lore;
pub mod scene;

#[cfg(target_arch = "wasm32")]
mod wasm;
