//! The Hermes plugin and the PrimeAgent extension.
