//! Notes on made-up incidents, and requests about them.

use std::ops::Range;

const SERVICES: &str = "billing checkout search gateway scheduler importer exporter mailer thumbnailer ledger catalogue \
    notifier auditor indexer uploader resolver";
const PARTS: &str = "connection-pool retry-queue cache migration health-check token-refresh webhook-handler rate-limiter \
    batch-job replica feature-flag circuit-breaker";
const EVENTS: &str = "times-out drops-messages restarts leaks-memory slows-down deadlocks logs-twice rejects-requests";
const CAUSES: &str = "the-certificate-is-rotated a-deploy-is-rolled-back the-disk-fills-up the-clock-changes \
    two-nodes-start-together the-schema-changes traffic-doubles a-tenant-is-deleted the-region-fails-over";

/// A fixed sequence, so that every run has the same workload.
pub struct Picker(pub u64);

impl Picker {
    fn pick(&mut self, words: &str) -> String {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let words: Vec<&str> = words.split_whitespace().collect();
        words[(self.0 >> 33) as usize % words.len()].replace('-', " ")
    }

    pub fn note(&mut self, n: usize) -> String {
        let [service, part, event, cause, other] =
            [SERVICES, PARTS, EVENTS, CAUSES, SERVICES].map(|words| self.pick(words));
        format!(
            "The {service} service's {part} {event} when {cause}. It was traced to the {other} service in incident {n}."
        )
    }

    /// As input to `tacit remember --jsonl`.
    pub fn notes(&mut self, numbers: Range<usize>) -> String {
        numbers.map(|n| format!("{}\n", serde_json::json!({"key": n.to_string(), "text": self.note(n)}))).collect()
    }

    pub fn request(&mut self) -> String {
        let [service, part, event] = [SERVICES, PARTS, EVENTS].map(|words| self.pick(words));
        format!("find out why the {part} in {service} sometimes {event} and fix it")
    }

    pub fn question(&mut self) -> String {
        let [service, part] = [SERVICES, PARTS].map(|words| self.pick(words));
        format!("which service was the trouble with the {part} in {service} traced to?")
    }
}
