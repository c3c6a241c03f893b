//! How an export writes the stored messages' bytes, which are ids and digests, and their `int64`s, which are times.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tacit_knowledge::Id;

pub trait Spelled: Sized {
    type Text: Serialize + DeserializeOwned;

    fn spell(&self) -> Self::Text;
    fn read(text: Self::Text) -> Result<Self, &'static str>;
}

impl Spelled for Vec<u8> {
    type Text = String;

    fn spell(&self) -> String {
        Id::encoding().encode(self)
    }

    fn read(text: String) -> Result<Self, &'static str> {
        Id::encoding().decode(text.as_bytes()).map_err(|_| "expected an id")
    }
}

impl Spelled for i64 {
    type Text = String;

    fn spell(&self) -> String {
        jiff::Timestamp::from_microsecond(*self).unwrap_or_default().to_string()
    }

    fn read(text: String) -> Result<Self, &'static str> {
        text.parse().map(jiff::Timestamp::as_microsecond).map_err(|_| "expected a time such as 2026-03-07T10:00:00Z")
    }
}

impl<T: Spelled> Spelled for Option<T> {
    type Text = Option<T::Text>;

    fn spell(&self) -> Self::Text {
        self.as_ref().map(T::spell)
    }

    fn read(text: Self::Text) -> Result<Self, &'static str> {
        text.map(T::read).transpose()
    }
}

impl Spelled for Vec<Vec<u8>> {
    type Text = Vec<String>;

    fn spell(&self) -> Self::Text {
        self.iter().map(Spelled::spell).collect()
    }

    fn read(text: Self::Text) -> Result<Self, &'static str> {
        text.into_iter().map(Spelled::read).collect()
    }
}

pub fn serialize<T: Spelled, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.spell().serialize(serializer)
}

pub fn deserialize<'de, T: Spelled, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::read(T::Text::deserialize(deserializer)?).map_err(D::Error::custom)
}

pub fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
