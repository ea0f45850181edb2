//! The HTTP server of the page and its API. No request names a file on this machine.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, FromRequestParts, Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::error::ViewerError;
use super::origin::enforce_same_origin;
use super::overview::{Overview, encode_chunk};
use super::session::{ComparisonRequest, LabelRequest, Session};
use super::svg;
use crate::learn::labels::LabelError;

/// Far more than a model needs.
const MAX_BODY_BYTES: usize = 1 << 20;
const SVG_TYPE: &str = "image/svg+xml";
const STALE_SESSION_MESSAGE: &str =
    "the viewer was restarted, and may show another match; reload the page";

/// Pairs each file in `page/` with its URL path.
macro_rules! embed_files {
    ($($name:literal),*) => {
        &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*]
    };
}

const SCRIPTS: &[(&str, &str)] = embed_files![
    "api.js",
    "candidates.js",
    "controls.js",
    "dom.js",
    "features.js",
    "frames.js",
    "inspector.js",
    "labelling.js",
    "main.js",
    "overlay.js",
    "panel.js",
    "pitch.js",
    "playback.js",
    "timeline.js"
];

/// The files by media type.
const STATIC_FILES: &[(&str, &[(&str, &str)])] = &[
    ("text/html; charset=utf-8", &[("/", include_str!("page/index.html"))]),
    ("text/css; charset=utf-8", &[("/pitch.css", svg::STYLE)]),
    ("text/css; charset=utf-8", embed_files!["page.css", "panel.css"]),
    ("text/javascript; charset=utf-8", SCRIPTS),
    (SVG_TYPE, embed_files!["icon.svg"]),
];

/// Serves the page until the process ends. Every change is on disk before its response is sent.
pub fn serve_page(listener: TcpListener, session: Session) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        axum::serve(tokio::net::TcpListener::from_std(listener)?, build_router(session)).await
    })
}

fn build_router(session: Session) -> Router {
    let mut router = Router::new();
    for &(media_type, files) in STATIC_FILES {
        for &(path, content) in files {
            router = router.route(path, get(async move || ([(CONTENT_TYPE, media_type)], content)));
        }
    }
    router
        .route("/markings.svg", get(get_markings))
        .route("/api/match", get(get_overview))
        .route("/api/frames/{chunk}", get(get_frames))
        .route("/api/cycle/{cycle}", get(find_frame))
        .route("/api/status", get(get_status))
        .route("/api/survey", get(get_survey))
        .route("/api/decision/{index}", get(inspect_decision))
        .route("/api/picture", get(render_picture))
        .route("/api/label", post(save_label))
        .route("/api/remove", post(remove_label))
        .route("/api/undo", post(undo_change))
        .route("/api/redo", post(redo_change))
        .route("/api/retrain", post(retrain_model))
        .route("/api/comparison", post(set_comparison))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn(enforce_same_origin))
        .with_state(Arc::new(session))
}

/// A browser tab that loaded its match from this session.
struct Client {
    session: Arc<Session>,
    tab: String,
}

#[derive(Deserialize)]
struct ClientQuery {
    session: String,
    tab: String,
}

impl FromRequestParts<Arc<Session>> for Client {
    type Rejection = (StatusCode, &'static str);

    async fn from_request_parts(
        parts: &mut Parts,
        session: &Arc<Session>,
    ) -> Result<Self, Self::Rejection> {
        match Query::<ClientQuery>::try_from_uri(&parts.uri) {
            Ok(Query(query)) if query.session == session.id => {
                Ok(Self { session: session.clone(), tab: query.tab })
            }
            _ => Err((StatusCode::GONE, STALE_SESSION_MESSAGE)),
        }
    }
}

impl Client {
    /// Runs `handler` with the session and the tab identifier on a blocking thread. An error is sent
    /// as text.
    async fn run_blocking<T: IntoResponse>(
        self,
        handler: impl FnOnce(&Session, &str) -> Result<T, ViewerError> + Send + 'static,
    ) -> Response {
        let respond = move || match handler(&self.session, &self.tab) {
            Ok(body) => body.into_response(),
            Err(error) => (select_status_code(&error), error.to_string()).into_response(),
        };
        tokio::task::spawn_blocking(respond).await.unwrap_or_else(|panic| {
            (StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()).into_response()
        })
    }
}

fn select_status_code(error: &ViewerError) -> StatusCode {
    match error {
        ViewerError::Label(LabelError::Conflict { .. }) => StatusCode::CONFLICT,
        ViewerError::Label(LabelError::File(_)) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    }
}

async fn get_markings(State(session): State<Arc<Session>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, SVG_TYPE)], svg::render_markings_document(&session.replay.rules.server))
}

async fn get_overview(State(session): State<Arc<Session>>) -> Json<Overview> {
    Json(Overview::new(&session.id, &session.replay))
}

async fn get_frames(client: Client, Path(chunk): Path<usize>) -> Response {
    let missing = ViewerError::InvalidArgument(format!("there is no chunk {chunk}"));
    client
        .run_blocking(move |session, _| {
            encode_chunk(&session.replay, chunk).map(Json).ok_or(missing)
        })
        .await
}

async fn find_frame(client: Client, Path(cycle): Path<u32>) -> Response {
    client.run_blocking(move |session, _| Ok(Json(session.replay.find_frame(cycle)))).await
}

async fn get_status(client: Client) -> Response {
    client.run_blocking(|session, tab| session.get_status(tab).map(Json)).await
}

async fn get_survey(client: Client) -> Response {
    client.run_blocking(|session, _| Ok(Json(session.get_survey()))).await
}

async fn inspect_decision(client: Client, Path(index): Path<usize>) -> Response {
    client.run_blocking(move |session, _| session.inspect_decision(index).map(Json)).await
}

#[derive(Deserialize)]
struct PictureQuery {
    frame: usize,
    decision: Option<usize>,
}

async fn render_picture(client: Client, Query(query): Query<PictureQuery>) -> Response {
    client
        .run_blocking(move |session, _| {
            Ok(([(CONTENT_TYPE, SVG_TYPE)], session.render_picture(query.frame, query.decision)?))
        })
        .await
}

// Every change requires a JSON body, even an empty one, which a form on another site cannot send.

async fn save_label(client: Client, Json(request): Json<LabelRequest>) -> Response {
    client.run_blocking(|session, tab| session.save_label(tab, request).map(Json)).await
}

#[derive(Deserialize)]
struct RemoveRequest {
    revision: String,
}

async fn remove_label(client: Client, Json(request): Json<RemoveRequest>) -> Response {
    client
        .run_blocking(move |session, tab| session.remove_label(tab, &request.revision).map(Json))
        .await
}

async fn undo_change(client: Client, _: Json<IgnoredAny>) -> Response {
    client.run_blocking(|session, tab| Ok(Json(json!({"cycle": session.undo_change(tab)?})))).await
}

async fn redo_change(client: Client, _: Json<IgnoredAny>) -> Response {
    client.run_blocking(|session, tab| Ok(Json(json!({"cycle": session.redo_change(tab)?})))).await
}

async fn retrain_model(client: Client, _: Json<IgnoredAny>) -> Response {
    client.run_blocking(|session, _| session.retrain_model().map(Json)).await
}

async fn set_comparison(client: Client, Json(request): Json<ComparisonRequest>) -> Response {
    client.run_blocking(|session, _| session.set_comparison(request).map(Json)).await
}
