//! The values of variables in dumps.

mod generator;
mod named;
mod oracle;
