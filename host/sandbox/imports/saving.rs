//! Results that go to a local file.

use serde_json::{Map, Value, json};

use super::Draft;
use crate::call::Stop;
use crate::failure::Failure;
use crate::output::Reply;
use crate::sandbox::State;

impl State {
    /// Opens the `dest_path` of a tool tagged `@saves`.
    pub fn prepare_saving(&mut self, arguments: &Map<String, Value>) -> Result<(), Failure> {
        let path = arguments.get("dest_path").and_then(Value::as_str).filter(|_| self.call.tool.spec.saves);
        self.saving = path.map(|path| self.files().destination(path)).transpose()?;
        Ok(())
    }

    /// The caller's result: the plugin's reply or word of where it was saved, with the path of any new file.
    pub async fn deliver(&mut self, draft: Draft) -> Result<Reply, Stop> {
        let mut reply = match self.saving.take() {
            None => draft.finish(&self.call)?,
            Some(mut destination) => {
                self.check_dry_run()?;
                let (extension, content) = draft.text.map_or(("json", draft.json), |text| ("txt", text));
                let name = format!("{}.{extension}", self.call.tool.spec.name);
                let saved = async {
                    let sink = destination.create(&name)?;
                    sink.write(content.as_bytes())?;
                    sink.commit().await
                };
                saved.await.map_err(|failure| self.call.interrupted(failure))?;
                Reply { json: json!({"size": content.len()}), warnings: draft.warnings }
            }
        };
        if let (Some(files), Some(result)) = (&self.files, reply.json.as_object_mut()) {
            match &files.saved()[..] {
                [] => {}
                [path] => _ = result.insert("path".into(), path.as_str().into()),
                paths => _ = result.insert("paths".into(), paths.into()),
            }
        }
        Ok(reply)
    }
}
