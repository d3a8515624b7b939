//! The SDK's tests, in one program so that they link once.

mod decisions;
mod definition;
mod evolve;
mod frames;
mod kit;
mod properties;
mod reading;
mod vectors;
mod world;
