//! The boundary with JavaScript, and the only user of wasm-bindgen.
//!
//! A panic aborts the instance. The hook tells the glue first, which starts a fresh one, paused.

mod host;
mod keeper;
mod mailbox;
pub mod pure;
mod tags;

use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "import type * as T from '../js/generated/types';";

fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or(JsValue::NULL)
}

/// By way of `Value`, so that each type is compiled for one deserializer and not two.
fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, serde_json::Error> {
    T::deserialize(&value_of(value))
}

fn value_of(value: JsValue) -> serde_json::Value {
    serde_wasm_bindgen::from_value(value).unwrap_or_default()
}
