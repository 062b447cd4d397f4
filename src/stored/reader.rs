//! Reading our types out of a `Value`.
//!
//! `serde_json` can do this too, but it compiles every struct twice, by key and by position, and its errors
//! bring float formatting with them. Together that is a tenth of the download.

use serde::de::{self, DeserializeSeed, Expected, Unexpected, Visitor};
use serde_json::{Map, Value, map};
use std::{fmt, slice};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("a name is unknown, or a value is missing or of the wrong kind")]
pub struct Mismatch;

/// The default methods would each format a message first.
impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }

    fn invalid_type(_: Unexpected, _: &dyn Expected) -> Self {
        Self
    }

    fn invalid_value(_: Unexpected, _: &dyn Expected) -> Self {
        Self
    }

    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        Self
    }

    fn unknown_variant(_: &str, _: &'static [&'static str]) -> Self {
        Self
    }
}

type Result<T> = std::result::Result<T, Mismatch>;

#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a Value);

/// Each method offers the visitor one kind of value only, so that the rest of the visitor is never compiled.
macro_rules! read_as {
    ($take:expr => $visit:ident for $($method:ident($($unused:ty),*))+) => {$(
        fn $method<V: Visitor<'a>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            visitor.$visit($take(self.0).ok_or(Mismatch)?)
        }
    )+};
}

impl<'a> de::Deserializer<'a> for Reader<'a> {
    type Error = Mismatch;

    read_as!(Value::as_bool => visit_bool for deserialize_bool());
    read_as!(Value::as_u64 => visit_u64 for deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    read_as!(Value::as_i64 => visit_i64 for deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64());
    read_as!(Value::as_f64 => visit_f64 for deserialize_f32() deserialize_f64());
    read_as!(Value::as_str => visit_borrowed_str for deserialize_str() deserialize_string());
    read_as!(Items::of => visit_seq for deserialize_seq() deserialize_tuple(usize));
    read_as!(Members::of => visit_map for deserialize_map());
    read_as!(Variant::of => visit_enum for deserialize_enum(&str, &[&str]));
    read_as!(|value| Some(Reader(value)) => visit_newtype_struct for deserialize_newtype_struct(&str));

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_seq(Fields { names: names.iter(), object: self.0.as_object().ok_or(Mismatch)? })
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(_) => self.deserialize_bool(visitor),
            Value::Number(number) if number.is_u64() => self.deserialize_u64(visitor),
            Value::Number(number) if number.is_i64() => self.deserialize_i64(visitor),
            Value::Number(_) => self.deserialize_f64(visitor),
            Value::String(_) => self.deserialize_str(visitor),
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_map(visitor),
        }
    }

    serde::forward_to_deserialize_any! { <V: Visitor<'a>> char bytes byte_buf unit unit_struct tuple_struct identifier }
}

fn name<'a, S: DeserializeSeed<'a>>(seed: S, name: &'a str) -> Result<S::Value> {
    seed.deserialize(de::value::BorrowedStrDeserializer::new(name))
}

struct Items<'a>(slice::Iter<'a, Value>);

impl<'a> Items<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        Some(Self(value.as_array()?.iter()))
    }
}

impl<'a> de::SeqAccess<'a> for Items<'a> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.next().map(|item| seed.deserialize(Reader(item))).transpose()
    }
}

/// A struct's fields, looked up in their order, which takes less code than matching each key. It cannot honour
/// `#[serde(alias)]`, and an absent `Option` is `None` whatever its default.
struct Fields<'a> {
    names: slice::Iter<'static, &'static str>,
    object: &'a Map<String, Value>,
}

impl<'a> Fields<'a> {
    #[inline(never)]
    fn advance(&mut self) -> Option<&'a Value> {
        self.object.get(*self.names.next()?)
    }
}

impl<'a> de::SeqAccess<'a> for Fields<'a> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let given = self.advance();
        match seed.deserialize(Reader(given.unwrap_or(&Value::Null))) {
            // The field takes its default, if it has one.
            Err(_) if given.is_none() => Ok(None),
            read => read.map(Some),
        }
    }
}

struct Members<'a> {
    rest: map::Iter<'a>,
    value: &'a Value,
}

impl<'a> Members<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        Some(Self { rest: value.as_object()?.iter(), value })
    }

    #[inline(never)]
    fn advance(&mut self) -> Option<&'a str> {
        let (key, value) = self.rest.next()?;
        self.value = value;
        Some(key)
    }
}

impl<'a> de::MapAccess<'a> for Members<'a> {
    type Error = Mismatch;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.advance().map(|key| name(seed, key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(Reader(self.value))
    }
}

/// `"name"`, or `{"name": content}`.
struct Variant<'a>(&'a str, Option<Reader<'a>>);

impl<'a> Variant<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::String(name) => Some(Self(name, None)),
            Value::Object(members) if members.len() == 1 => {
                members.iter().next().map(|(name, content)| Self(name, Some(Reader(content))))
            }
            _ => None,
        }
    }
}

impl<'a> de::EnumAccess<'a> for Variant<'a> {
    type Error = Mismatch;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((name(seed, self.0)?, self))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'a> {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<()> {
        self.1.map_or(Some(()), |content| content.0.as_null()).ok_or(Mismatch)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.1.ok_or(Mismatch)?)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        de::Deserializer::deserialize_seq(self.1.ok_or(Mismatch)?, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, names: &'static [&'static str], visitor: V) -> Result<V::Value> {
        de::Deserializer::deserialize_struct(self.1.ok_or(Mismatch)?, "", names, visitor)
    }
}
