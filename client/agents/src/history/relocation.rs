//! Rewrites the paths of a checkout that has been moved or removed.

use tacit_api::v1::PastStep;
use tacit_api::v1::past_step::What;

/// The root of a checkout that is gone, and that of a checkout of the same project that is there.
#[derive(Clone)]
pub struct Relocation {
    pub from: String,
    pub to: String,
}

impl Relocation {
    pub(super) fn apply(&self, step: &mut PastStep) {
        self.rewrite(&mut step.folder);
        let Some(What::Call(call)) = &mut step.what else { return };
        call.files.iter_mut().for_each(|file| self.rewrite(file));
        if let Some(raw) = call.observation.as_mut().and_then(|observation| observation.raw.as_mut()) {
            self.in_json().rewrite(&mut raw.arguments);
            raw.output.iter_mut().for_each(|output| self.rewrite(output));
        }
    }

    /// The same paths, as they are written within a JSON string.
    fn in_json(&self) -> Self {
        let escaped = |path: &str| {
            let quoted = serde_json::Value::from(path).to_string();
            quoted[1..quoted.len() - 1].into()
        };
        Self { from: escaped(&self.from), to: escaped(&self.to) }
    }

    /// `/src/shop` is replaced in `/src/shop/a`, and not in `/src/shop-2`.
    fn rewrite(&self, text: &mut String) {
        let mut parts = text.split(&self.from);
        let mut rewritten = String::from(parts.next().unwrap_or_default());
        for rest in parts {
            let is_other_name = rest.starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c));
            rewritten.extend([if is_other_name { &self.from } else { &self.to }, rest]);
        }
        *text = rewritten;
    }
}
