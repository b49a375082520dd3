//! Scans a webapp only if neither it nor a copy of it has been scanned in the same setting.

use loader::{Digest, Memo, Placement, Relocate, Relocation};

use crate::{Scan, ScanConfig};

struct Scanned {
    at: Placement,
    name: String,
    scan: Scan,
}

/// The scan of `config`, whose inputs have this digest.
pub(super) fn scan(memo: &Memo, digest: Digest, at: Placement, config: &ScanConfig) -> Scan {
    let fits = |known: &Scanned| (known.at.root == at.root && known.name == config.name) || !known.names_its_webapp();
    let known = memo.find(digest, fits).unwrap_or_else(|| {
        memo.keep(digest, Scanned { at: at.clone(), name: config.name.clone(), scan: crate::scan(&at.world, config) })
    });
    Relocation::between(&known.at, &at).of(&known.scan)
}

impl Scanned {
    /// Whether the words of a problem may hold only for this copy.
    fn names_its_webapp(&self) -> bool {
        let names = [self.at.root.file_name(), &format!("[{}]", self.name)];
        self.scan.problems.iter().any(|problem| {
            let message = problem.failure.as_ref().and_then(|failure| failure.message.as_ref());
            let mut texts = problem.details.iter().chain([&problem.summary]).chain(message);
            texts.any(|text| names.iter().any(|name| text.contains(name)))
        })
    }
}

impl Relocate for Scan {
    fn relocate(&mut self, by: &Relocation) {
        self.entries.relocate(by);
        self.registrations.relocate(by);
        self.problems.relocate(by);
    }
}
