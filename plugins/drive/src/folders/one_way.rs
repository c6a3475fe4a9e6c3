//! `drive_upload_folder` and `drive_download_folder`, which never replace a file.

use gatehouse_sdk::args::{given, parent_folder};
use gatehouse_sdk::drive::{Export, converted_type};
use gatehouse_sdk::{Reply, Result};

use super::{Action, Decision, Options, Pair, Place, Rules, walk};
use crate::query;
use crate::tools::{DownloadFolderArgs, ProgressUnit, UploadFolderArgs};
use crate::upload::{UNKNOWN_TYPE, stem, type_of};

pub fn upload(args: UploadFolderArgs) -> Result<Reply> {
    let options = Options {
        uploads: true,
        recursive: args.recursive,
        skip_system_files: args.skip_system_files,
        ..Options::default()
    };
    let parent = parent_folder(&args.parent);
    walk::run(&args.folder_path, parent.as_deref().unwrap_or("root"), &options, &args)
}

impl Rules for UploadFolderArgs {
    fn decide(&self, pair: &Pair, place: &Place, _: &mut usize) -> Result<Decision> {
        let name = &*pair.name;
        let google_type =
            self.convert.then(|| converted_type(type_of(name).unwrap_or(UNKNOWN_TYPE))).transpose()?;
        let exists = match google_type {
            Some(wanted) => {
                let names = [name, stem(name)];
                place.remotes.iter().any(|file| names.contains(&&*file.name) && file.mime_type == wanted)
            }
            None => pair.remote.is_some(),
        };
        Ok(if exists && self.skip_existing {
            (Action::Skip, "already in Drive")
        } else {
            (Action::Upload(google_type), "only local")
        })
    }
}

struct DownloadRules {
    only_type: Option<String>,
    skip_existing: bool,
}

pub fn download(args: DownloadFolderArgs) -> Result<Reply> {
    let options = Options {
        downloads: true,
        recursive: args.recursive,
        format: given(&args.format).map(Export::parse).transpose()?,
        progress_in_bytes: args.progress_unit == ProgressUnit::Bytes,
        ..Options::default()
    };
    let only_type = given(&args.mime_type).map(query::mime_type).transpose()?;
    let rules = DownloadRules { only_type, skip_existing: args.skip_existing };
    walk::run(&args.folder_path, &args.folder_id, &options, &rules)
}

impl Rules for DownloadRules {
    fn decide(&self, pair: &Pair, _: &Place, _: &mut usize) -> Result<Decision> {
        Ok(match (&self.only_type, pair.remote) {
            (Some(wanted), Some(file)) if file.mime_type != *wanted => (Action::Skip, "another mime_type"),
            _ if pair.local.is_some() && self.skip_existing => (Action::Skip, "already in the local folder"),
            _ => (Action::Download, "only in Drive"),
        })
    }
}
