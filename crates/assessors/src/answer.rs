//! Reads what a model wrote.

use serde_json::Value;

use crate::{Answer, Fault};

impl Answer {
    /// Takes an object, bare or in one Markdown fence. JSON amid prose may be an example, so it is not dug out.
    pub fn parse(text: &str, tokens: Option<u64>) -> Result<Self, Fault> {
        let text = text.trim();
        let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let json = fenced.map_or(text, |inside| inside.trim_start_matches(char::is_alphanumeric));
        let value = serde_json::from_str(json).ok().filter(Value::is_object).ok_or(Fault::NotJson)?;
        Ok(Self { value, tokens })
    }
}

/// The sum of those counts that `usage` has.
pub fn total(usage: &Value, counts: &[&str]) -> Option<u64> {
    counts.iter().filter_map(|count| usage[count].as_u64()).reduce(u64::saturating_add)
}
