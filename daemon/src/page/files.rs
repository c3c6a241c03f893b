//! The page's static files, which are compiled in. They hold no personal data, so they are served without a token.
//!
//! `scripts/build-page` makes them from `daemon/page/src`.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

pub async fn answer(uri: Uri) -> Response {
    let (kind, content) = match uri.path() {
        "/" | "/index.html" => ("text/html; charset=utf-8", include_str!("../../page/dist/index.html")),
        "/page.js" => ("text/javascript; charset=utf-8", include_str!("../../page/dist/page.js")),
        "/page.css" => ("text/css; charset=utf-8", include_str!("../../page/dist/page.css")),
        "/icon.svg" => ("image/svg+xml", include_str!("../../page/dist/icon.svg")),
        "/licenses.txt" => ("text/plain; charset=utf-8", include_str!("../../page/dist/licenses.txt")),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    ([(header::CONTENT_TYPE, kind)], content).into_response()
}
