//! The API's enums as the words that people read and type.

use crate::v1;

/// `Tier::KnowHow` is `know-how`.
pub trait EnumWord: Sized {
    fn word(self) -> String;
    /// `None` for a word that is not one of the enum's.
    fn from_word(word: &str) -> Option<Self>;
}

macro_rules! words {
    ($($name:ident $prefix:literal),* $(,)?) => {$(
        impl EnumWord for v1::$name {
            fn word(self) -> String {
                self.as_str_name().trim_start_matches($prefix).to_lowercase().replace('_', "-")
            }

            fn from_word(word: &str) -> Option<Self> {
                let name = format!("{}{}", $prefix, word.to_uppercase().replace('-', "_"));
                Self::from_str_name(&name).filter(|value| *value != Self::Unspecified)
            }
        }
    )*};
}

words! {
    Caller "CALLER_",
    ChangeKind "CHANGE_KIND_",
    Match "MATCH_",
    Privacy "PRIVACY_",
    Verdict "VERDICT_",
    Confidence "CONFIDENCE_",
    EventType "EVENT_TYPE_",
    Flexibility "FLEXIBILITY_",
    Form "FORM_",
    Freshness "FRESHNESS_",
    GuardAction "GUARD_ACTION_",
    Kind "KIND_",
    NoteKind "NOTE_KIND_",
    Occasion "OCCASION_",
    Omission "OMISSION_",
    Outcome "OUTCOME_",
    Precision "PRECISION_",
    ReachKind "REACH_KIND_",
    Role "ROLE_",
    Scope "SCOPE_",
    Stance "STANCE_",
    Status "STATUS_",
    Switch "SWITCH_",
    Tier "TIER_",
}
