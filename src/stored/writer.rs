//! Writing our types as JSON.
//!
//! Each serializer compiles every type again, so there is only this one. It fills a tree in place and owns nothing,
//! which leaves the derived code with nothing to clean up.

use super::Mismatch;
use serde::ser::{self, Serialize};
use serde_json::Value;
use std::borrow::Cow;
use std::fmt;

/// JSON whose members keep the order in which they were declared, as users see it in a command's result.
#[derive(Default)]
pub enum Json {
    #[default]
    Null,
    Scalar(Value),
    List(Vec<Json>),
    Object(Vec<(Cow<'static, str>, Json)>),
}

impl Json {
    pub fn of(value: &impl Serialize) -> Self {
        let mut json = Self::Null;
        json.fill(value);
        json
    }

    /// What JSON cannot hold becomes `null`.
    fn fill<T: Serialize + ?Sized>(&mut self, value: &T) {
        if value.serialize(&mut *self).is_err() {
            *self = Self::Null;
        }
    }

    #[inline(never)]
    fn set(&mut self, json: Self) -> &mut Self {
        *self = json;
        self
    }

    #[inline(never)]
    fn item(&mut self) -> &mut Self {
        match self {
            Self::List(items) => items.push_mut(Self::Null),
            other => other,
        }
    }

    #[inline(never)]
    fn member(&mut self, key: Cow<'static, str>) -> &mut Self {
        match self {
            Self::Object(members) => &mut members.push_mut((key, Self::Null)).1,
            other => other,
        }
    }

    #[inline(never)]
    fn field(&mut self, key: &'static str) -> &mut Self {
        self.member(key.into())
    }

    #[inline(never)]
    fn list(&mut self) -> &mut Self {
        self.set(Self::List(Vec::new()))
    }

    #[inline(never)]
    fn object(&mut self) -> &mut Self {
        self.set(Self::Object(Vec::new()))
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Scalar(value) => value,
            Json::List(items) => Self::Array(items.into_iter().map(Self::from).collect()),
            Json::Object(members) => {
                super::object(members.into_iter().map(|(key, json)| (key.into(), json.into()))).into()
            }
        }
    }
}

/// Compact JSON text.
impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |position| if position == 0 { "" } else { "," };
        match self {
            Self::Null => out.write_str("null"),
            Self::Scalar(value) => value.fmt(out),
            Self::List(items) => {
                out.write_str("[")?;
                for (position, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", comma(position))?;
                }
                out.write_str("]")
            }
            Self::Object(members) => {
                out.write_str("{")?;
                for (position, (key, member)) in members.iter().enumerate() {
                    write!(out, "{}{}:{member}", comma(position), Value::from(&**key))?;
                }
                out.write_str("}")
            }
        }
    }
}

impl ser::Error for Mismatch {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

type Result<T = ()> = std::result::Result<T, Mismatch>;

macro_rules! write_scalars {
    ($($method:ident($type:ty))+) => {$(
        fn $method(self, value: $type) -> Result {
            self.set(Json::Scalar(value.into()));
            Ok(())
        }
    )+};
}

impl ser::Serializer for &mut Json {
    type Ok = ();
    type Error = Mismatch;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    write_scalars! {
        serialize_bool(bool) serialize_str(&str) serialize_bytes(&[u8]) serialize_f32(f32) serialize_f64(f64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
    }

    fn serialize_char(self, value: char) -> Result {
        self.serialize_str(&value.to_string())
    }

    fn serialize_none(self) -> Result {
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result {
        Ok(())
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result {
        value.serialize(self.object().field(variant))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        Ok(self.list())
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self.list())
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self> {
        Ok(self.list())
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Self> {
        Ok(self.object().field(variant).list())
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        Ok(self.object())
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self> {
        Ok(self.object())
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Self> {
        Ok(self.object().field(variant).object())
    }
}

macro_rules! write_parts {
    ($($compound:ident::$method:ident($($key:ident)?) to $place:ident;)+) => {$(
        impl ser::$compound for &mut Json {
            type Ok = ();
            type Error = Mismatch;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result {
                self.$place($($key)?).fill(value);
                Ok(())
            }

            fn end(self) -> Result {
                Ok(())
            }
        }
    )+};
}

write_parts! {
    SerializeSeq::serialize_element() to item;
    SerializeTuple::serialize_element() to item;
    SerializeTupleStruct::serialize_field() to item;
    SerializeTupleVariant::serialize_field() to item;
    SerializeStruct::serialize_field(key) to field;
    SerializeStructVariant::serialize_field(key) to field;
}

impl ser::SerializeMap for &mut Json {
    type Ok = ();
    type Error = Mismatch;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        let Json::Scalar(Value::String(key)) = Json::of(&key) else { return Err(Mismatch) };
        self.member(key.into());
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let Json::Object(members) = self else { return Err(Mismatch) };
        members.last_mut().ok_or(Mismatch)?.1.fill(value);
        Ok(())
    }

    fn end(self) -> Result {
        Ok(())
    }
}
