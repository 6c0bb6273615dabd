//! The integration tests, linked as one program so that they share one device and one build.

mod city;
mod commands;
mod devices;
mod docs;
mod engines;
mod exports;
mod faces;
mod folders;
mod fuzz;
mod golden;
mod hill_city;
mod models;
mod noise;
mod outputs;
mod pictures;
mod readers;
mod released;
mod roads;
mod shadows;
mod streaming;
mod structure;
mod support;
mod window;
mod world_files;
