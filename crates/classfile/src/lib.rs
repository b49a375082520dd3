//! Borrowing, bounds-checked reading of Java class files and bytecode.
