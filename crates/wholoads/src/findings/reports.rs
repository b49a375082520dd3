//! `--reports`: one check, saved in every format that programs read.

use std::fs;
use std::path::Path;

use deployment::{InputError, files};

use super::{View, junit, sarif};
use crate::explorer::{Contents, Page};
use crate::open::Opened;
use crate::output::Progress;

pub(super) fn save(view: &View, opened: &Opened, folder: &Path, progress: &Progress) -> Result<(), InputError> {
    let unwritable = |error| InputError::in_file(folder, format!("cannot take the reports: {error}"));
    fs::create_dir_all(folder).map_err(unwritable)?;

    let report = view.json();
    let json = serde_json::to_vec(&report).map_err(|error| unwritable(error.into()))?;
    files::replace(&folder.join("wholoads.json"), &json)?;

    files::replace(&folder.join("wholoads.sarif"), sarif::log(view).to_string().as_bytes())?;

    let mut xml = Vec::new();
    junit::write(view, &mut xml).map_err(unwritable)?;
    files::replace(&folder.join("wholoads.xml"), &xml)?;

    let page = Contents::with(opened, &report.report, progress, Page::report)?;
    files::replace(&folder.join("wholoads.html"), page.html.as_bytes())
}
