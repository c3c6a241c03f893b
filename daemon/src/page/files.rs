//! The page's static files, which are compiled in. They hold no personal data, so they are served without a token.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(($path, include_bytes!(concat!("../../page/src/", $path)))),*] };
}

const FILES: &[(&str, &[u8])] = files![
    "api/access.js",
    "api/calls.js",
    "api/hints.js",
    "api/protobuf.js",
    "changes.js",
    "dom.js",
    "icon.svg",
    "index.html",
    "live.js",
    "main.js",
    "parts/dialog.js",
    "parts/editor.js",
    "parts/evidence.js",
    "parts/guards.js",
    "parts/layout.js",
    "parts/learning.js",
    "parts/toast.js",
    "parts/worth.js",
    "styles/base.css",
    "styles/parts.css",
    "styles/views.css",
    "views/graph.js",
    "views/learning.js",
    "views/list.js",
    "views/overview.js",
    "views/receipts.js",
    "views/review.js",
    "views/settings.js",
    "views/settings/capture.js",
    "views/settings/consent.js",
    "views/settings/folders.js",
    "views/settings/model.js",
    "views/settings/setting.js",
    "views/trial.js",
    "words.js",
];

pub async fn answer(uri: Uri) -> Response {
    let path = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        "descriptors" => return tacit_api::DESCRIPTORS.into_response(),
        path => path,
    };
    let Some((_, content)) = FILES.iter().find(|(name, _)| *name == path) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], *content).into_response()
}
