//! Evidence from `jcmd PID VM.classloaders show-classes=true` and `jcmd PID VM.class_hierarchy`.
//!
//! Neither names a jar or a webapp, so each loader is a source.

use rustc_hash::FxHashMap;

use super::recording::{MOST_CLASSES, Recorder};
use super::{Order, SeenSource};

#[derive(Default)]
pub(super) enum Reader {
    #[default]
    Outside,
    /// In a tree of loaders, below the one with this number. The bootstrap loader's is 0.
    Loaders { number: u32, is_in_classes: bool },
    /// In a tree of classes, with the number for each address of a loader.
    Hierarchy(FxHashMap<u64, u32>),
}

impl Reader {
    /// Says whether the line belongs to a listing.
    pub(super) fn take(&mut self, line: &str, recorder: &mut Recorder) -> bool {
        let text = line.trim_start_matches([' ', '\t', '|']).trim_end();
        if text.starts_with("+-- <bootstrap>") {
            recorder.begin_run(Order::WithinSource);
            *self = Self::Loaders { number: 0, is_in_classes: false };
            return true;
        }
        if text == "java.lang.Object/null" {
            recorder.begin_run(Order::None);
            *self = Self::Hierarchy(FxHashMap::default());
        }
        match self {
            Self::Outside => return false,
            // `+-- "app", jdk.internal.loader.ClassLoaders$AppClassLoader`
            Self::Loaders { number, is_in_classes } if text.starts_with("+-- ") => {
                *number = number.saturating_add(1);
                *is_in_classes = false;
            }
            // `Classes: a.B`, then a name on each line, then `(2 classes)`
            Self::Loaders { number, is_in_classes } => {
                let first = text.strip_prefix("Classes: ");
                *is_in_classes = first.is_some() || (*is_in_classes && !text.starts_with('('));
                if *is_in_classes {
                    recorder.add(first.unwrap_or(text), source_for(*number), true);
                }
            }
            // `|  |--a.B/0x00007fc1bc11b300 (intf)`
            Self::Hierarchy(numbers) => {
                let named = text.trim_start_matches('-').trim_end_matches(" (intf)").rsplit_once('/');
                if let Some((class, loader)) = named
                    && let Some(number) = number_for(loader, numbers)
                {
                    recorder.add(class, source_for(number), true);
                }
            }
        }
        // Each line of a tree is indented, so another may be that of a log again.
        line.starts_with([' ', '\t', '|'])
    }
}

fn number_for(loader: &str, numbers: &mut FxHashMap<u64, u32>) -> Option<u32> {
    if loader == "null" {
        return Some(0);
    }
    let address = u64::from_str_radix(loader.strip_prefix("0x")?, 16).ok().filter(|_| numbers.len() < MOST_CLASSES)?;
    let next = numbers.len() as u32 + 1;
    Some(*numbers.entry(address).or_insert(next))
}

fn source_for(number: u32) -> SeenSource {
    if number == 0 { SeenSource::Jdk } else { SeenSource::Loader { number } }
}
