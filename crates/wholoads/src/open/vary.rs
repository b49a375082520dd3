//! Sets the flags from a matrix.

use settings::Combination;

use super::DeploymentFlags;

impl DeploymentFlags {
    /// These flags in one combination of a matrix, and what is left of that: a flag wins over the matrix.
    pub(crate) fn within(&self, combination: &Combination) -> (Self, Combination) {
        let (mut flags, mut left) = (self.clone(), combination.clone());
        let platform = &mut flags.platform;
        left.java.take_if(|_| platform.java.is_some() || platform.jdk.is_some());
        left.tomcat.take_if(|_| platform.tomcat.is_some() || platform.home.is_some());
        platform.java = platform.java.or(left.java.as_deref().map(|java| java.0));
        platform.tomcat = platform.tomcat.or(left.tomcat.as_deref().copied());
        left.delegate.take_if(|_| self.what_if.delegate.iter().any(|it| it.to_lowercase().parse::<bool>().is_ok()));
        // It comes first, so that --delegate for one webapp overrides it.
        flags.what_if.delegate.splice(..0, left.delegate.as_deref().map(|delegate| delegate.0.to_string()));
        (flags, left)
    }
}
