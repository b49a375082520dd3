//! Holds wholoads against real Tomcats and real JVMs.
