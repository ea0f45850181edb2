//! Converts an option's text to a typed value, and stores it in the struct field of that name.

use std::env;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::error::SettingsError;

/// Option values by name.
pub type Table = Map<String, Value>;

/// One option and the text assigned to it.
#[derive(Clone, Copy)]
pub struct OptionText<'a> {
    /// The name with its namespace, such as `server::port`.
    pub option: &'a str,
    pub text: &'a str,
}

impl OptionText<'_> {
    pub fn reject_value(self, expected: &'static str) -> SettingsError {
        let (option, value) = (self.option.to_owned(), self.text.to_owned());
        SettingsError::InvalidValue { option, expected, value }
    }

    /// Parses the text as a value of the type of `current`.
    pub fn parse_like(self, current: &Value) -> Result<Value, SettingsError> {
        match (current, &*self.text.to_ascii_lowercase()) {
            (Value::Bool(_), "true" | "on" | "1") => Ok(true.into()),
            (Value::Bool(_), "false" | "off" | "0") => Ok(false.into()),
            (Value::Bool(_), _) => Err(self.reject_value("true or false")),
            (Value::Number(_), text) => match text.parse::<f64>() {
                Ok(number) if number == number as i64 as f64 => Ok((number as i64).into()),
                Ok(number) if number.is_finite() => Ok(number.into()),
                _ => Err(self.reject_value("a number")),
            },
            _ => Ok(self.text.into()),
        }
    }

    /// Stores the value in the field `name` of `fields`. Returns false if there is no such field.
    pub fn set_field<T>(self, fields: &mut T, name: &str) -> Result<bool, SettingsError>
    where
        T: Serialize + DeserializeOwned,
    {
        let mut table = to_table(fields);
        let Some(value) = table.get_mut(name).filter(|value| !value.is_object()) else {
            return Ok(false);
        };
        *value = self.parse_like(value)?;
        *fields = serde_json::from_value(table.into())
            .map_err(|_| self.reject_value("a whole number within its range"))?;
        Ok(true)
    }

    /// The text as a path, with a leading `~` replaced by the home directory.
    pub fn expand_tilde(self) -> Result<String, SettingsError> {
        let Some(rest) = self.text.strip_prefix('~') else { return Ok(self.text.to_owned()) };
        let home = env::home_dir().filter(|_| rest.is_empty() || rest.starts_with('/'));
        home.and_then(|home| Some(format!("{}{rest}", home.to_str()?)))
            .ok_or_else(|| self.reject_value("a path without ~USER, and with $HOME set for ~/"))
    }
}

pub fn to_table(fields: &impl Serialize) -> Table {
    match serde_json::to_value(fields) {
        Ok(Value::Object(table)) => table,
        _ => Table::new(),
    }
}
