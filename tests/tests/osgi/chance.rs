//! Seeded tangles of versions and `uses`, in which the resolver has to backtrack.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const PACKAGES: [&str; 5] = ["a", "b", "c", "d", "e"];
const RANGES: [&str; 6] = ["0", "0", "0", "2", "\"[1,2)\"", "\"[1,3)\""];
const BUNDLES: usize = 12;

/// The text of a fixture. Each package holds a file that names its bundle, which shows where every wire leads.
pub(crate) fn fixture(seed: u8) -> String {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let mut text = "# By chance.".to_owned();
    for bundle in 0..BUNDLES {
        // The first bundles only import, so that they meet providers that are not resolved yet.
        let export = (bundle >= 2).then(|| PACKAGES[bundle % PACKAGES.len()]);
        let mut imported = PACKAGES.to_vec();
        imported.retain(|&package| below(if export.is_none() { 3 } else { 6 }) < 2 && export != Some(package));
        text += &format!("\n--- bundle b{bundle} against nothing");
        let import = |package: &&str| {
            let optional = if below(6) == 0 { ";resolution:=optional" } else { "" };
            format!("{package};version={}{optional}", RANGES[below(RANGES.len())])
        };
        if !imported.is_empty() {
            text += &format!("\nImport-Package: {}", imported.iter().map(import).collect::<Vec<_>>().join(","));
        }
        if let Some(package) = export {
            let (version, uses) = (if bundle < 7 { 1 } else { 2 + below(2) }, imported.join(","));
            text += &format!(
                "\nExport-Package: {package};version={version};uses:=\"{uses}\"\n@file {package}/from\nb{bundle}"
            );
        }
    }
    text
}
