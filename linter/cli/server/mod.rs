//! `tfsettle lsp`: a language server on standard input and output, with the same analysis as `check`.

mod entries;
mod positions;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use entries::Entry;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use positions::{Client, Document, Position, Range, path_of};
use serde::Deserialize;
use serde_json::{Value, json};
use state::State;

use crate::{Failure, Outcome};

const WATCHED: [&str; 2] = ["**/*.{tf,tofu,tfvars,hcl,tftpl,tpl,json,yaml,yml,sh}", "**/.tfsettle.toml"];

struct Server {
    connection: Connection,
    state: State,
    /// The diagnostics that each file was last sent.
    published: BTreeMap<PathBuf, Vec<Value>>,
    /// Files whose client awaits diagnostics, even if they are the same as before.
    awaited: BTreeSet<PathBuf>,
    last_failure: Option<String>,
}

pub fn run() -> Result<Outcome, Failure> {
    let protocol = |error: lsp_server::ProtocolError| Failure::new(error.to_string());
    let (connection, threads) = Connection::stdio();
    let (id, parameters) = connection.initialize_start().map_err(protocol)?;
    let client = Client::new(&parameters);
    let capabilities = json!({
        "positionEncoding": client.encoding,
        "textDocumentSync": {"openClose": true, "change": 2, "save": {}},
        "hoverProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    });
    let about = json!({"name": "tfsettle", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities, "serverInfo": about})).map_err(protocol)?;

    let server = Server {
        connection,
        state: State::new(client),
        published: BTreeMap::new(),
        awaited: BTreeSet::new(),
        last_failure: None,
    };
    if parameters["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let watchers = WATCHED.map(|glob| json!({"globPattern": glob}));
        let method = "workspace/didChangeWatchedFiles";
        let registration = json!({"id": "files", "method": method, "registerOptions": {"watchers": watchers}});
        server.send(Request::new(
            0.into(),
            "client/registerCapability".to_owned(),
            json!({"registrations": [registration]}),
        ));
    }
    let was_shut_down = server.serve().map_err(protocol)?;
    threads.join().map_err(|error| Failure::new(error.to_string()))?;
    Ok(if was_shut_down { Outcome::Clean } else { Outcome::Found })
}

impl Server {
    fn send(&self, message: impl Into<Message>) {
        // If the client is gone, the next read ends the loop.
        let _ = self.connection.sender.send(message.into());
    }

    /// Says whether the client shut it down before leaving.
    fn serve(mut self) -> Result<bool, lsp_server::ProtocolError> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(true),
                Message::Request(request) => {
                    self.publish();
                    self.send(self.answer(request));
                }
                Message::Notification(notification) if notification.method == "exit" => break,
                Message::Notification(notification) => drop(self.take_note(&notification.method, &notification.params)),
                Message::Response(_) => {}
            }
            // Keys that came in during an analysis are taken together.
            if self.connection.receiver.is_empty() {
                self.publish();
            }
        }
        Ok(false)
    }

    fn take_note(&mut self, method: &str, parameters: &Value) -> Option<()> {
        let state = &mut self.state;
        if method == "workspace/didChangeWatchedFiles" {
            state.disk_changed(
                parameters["changes"].as_array()?.iter().filter_map(|change| path_of(change["uri"].as_str()?)),
            );
            return Some(());
        }
        let about = &parameters["textDocument"];
        let (uri, version) = (about["uri"].as_str()?.to_owned(), about["version"].clone());
        let path = path_of(&uri)?;
        match method {
            "textDocument/didOpen" => drop(
                state
                    .client
                    .open
                    .insert(path.clone(), Document { uri, version, text: about["text"].as_str()?.to_owned() }),
            ),
            "textDocument/didClose" => drop(state.client.open.remove(&path)),
            "textDocument/didSave" => {}
            "textDocument/didChange" => {
                let mut text = state.client.open.get(&path)?.text.clone();
                for change in parameters["contentChanges"].as_array()? {
                    state.client.edit(&mut text, Range::deserialize(&change["range"]).ok(), change["text"].as_str()?);
                }
                state.entries.follow_edit(&path, &state.client.open[&path].text, &text);
                state.client.open.insert(path.clone(), Document { uri, version, text });
            }
            _ => return None,
        }
        if method != "textDocument/didChange" {
            state.disk_changed([path.clone()]);
        }
        state.buffer_changed(&path);
        self.awaited.insert(path);
        Some(())
    }

    fn publish(&mut self) {
        let failure = self.state.refresh().err().map(|failure| failure.plain());
        if let Some(message) = failure.as_ref().filter(|_| failure != self.last_failure) {
            self.send(Notification::new("window/showMessage".to_owned(), json!({"type": 1, "message": message})));
            self.last_failure = failure;
        }
        let by_file = self.state.entries.by_file().into_iter();
        let current: BTreeMap<_, Vec<_>> = by_file
            .map(|(path, entries)| (path.to_owned(), entries.into_iter().map(Entry::diagnostic).collect()))
            .collect();
        let differing =
            current.keys().chain(self.published.keys()).filter(|path| current.get(*path) != self.published.get(*path));
        for path in differing.chain(&self.awaited).collect::<BTreeSet<_>>() {
            let Some(uri) = self.state.client.uri(path) else { continue };
            let mut parameters = json!({"uri": uri, "diagnostics": current.get(path).map_or(&[][..], Vec::as_slice)});
            if let Some(document) = self.state.client.open.get(path) {
                parameters["version"] = document.version.clone();
            }
            self.send(Notification::new("textDocument/publishDiagnostics".to_owned(), parameters));
        }
        self.awaited.clear();
        self.published = current;
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let path = params["textDocument"]["uri"].as_str().and_then(path_of).unwrap_or_default();
        let entries = self.state.entries.by_file().remove(path.as_path()).unwrap_or_default();
        match (method.as_str(), Position::deserialize(&params["position"]), Range::deserialize(&params["range"])) {
            ("textDocument/hover", Ok(at), _) => {
                let found: Vec<_> =
                    entries.iter().filter(|entry| entry.range.start <= at && at <= entry.range.end).collect();
                let text = found.iter().map(|entry| entry.hover.as_str()).collect::<Vec<_>>().join("\n");
                Response::new_ok(
                    id,
                    found
                        .first()
                        .map(|first| json!({"contents": {"kind": "markdown", "value": text}, "range": first.range})),
                )
            }
            ("textDocument/codeAction", _, Ok(range)) => {
                let wants_fixes = params["context"]["only"]
                    .as_array()
                    .is_none_or(|kinds| kinds.iter().any(|kind| kind == "quickfix"));
                let near = entries.iter().filter(|entry| {
                    wants_fixes && entry.range.start.line <= range.end.line && range.start.line <= entry.range.end.line
                });
                let actions = near.flat_map(|entry| {
                    entry.actions.iter().map(|(action, _)| {
                        let mut action = action.clone();
                        action["diagnostics"] = json!([entry.diagnostic()]);
                        action
                    })
                });
                Response::new_ok(id, Vec::from_iter(actions))
            }
            ("textDocument/hover" | "textDocument/codeAction", ..) => {
                Response::new_err(id, ErrorCode::InvalidParams as i32, "no position was given".to_owned())
            }
            _ => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("tfsettle has no method {method}")),
        }
    }
}
