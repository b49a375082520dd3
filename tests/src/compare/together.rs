//! Holds webapps that are followed apart to what one machine finds for all of them.

use anyhow::{Result, ensure};

use super::on_real_installation;
use crate::observation::Observation;
use crate::product::Answer;

/// Fails unless `check` has the very same report either way.
pub fn together(real: &Observation) -> Result<()> {
    let apart = Answer::of(&mut on_real_installation("check", real)?)?;
    let together = Answer::of(on_real_installation("check", real)?.env("WHOLOADS_ONE_MACHINE", "1"))?;
    ensure!(apart.json == together.json, "apart: {:#}\non one machine: {:#}", apart.json, together.json);
    Ok(())
}
