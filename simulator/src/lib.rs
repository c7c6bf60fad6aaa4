//! A deterministic SPARC machine with real register windows.
