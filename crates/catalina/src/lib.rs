//! Tomcat's configuration, loader tree and deployment.
