//! Follows Java bytecode with partly known values.
