//! A deterministic SPARC simulator that walks and tests call stacks.
