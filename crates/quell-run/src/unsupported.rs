//! Systems where nothing can be run. No value of these types ever exists.

use std::io;
use std::path::Path;
use std::time::Duration;

use quell_core::runner::RunContext;

use crate::Launch;
use crate::sandbox::Event;

pub fn describe_confinement() -> Option<String> {
    None
}

#[derive(Debug)]
pub enum TempFolder {}

impl TempFolder {
    pub fn new() -> io::Result<Self> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "on Windows, run Quell inside WSL"))
    }

    pub fn path(&self) -> &Path {
        match *self {}
    }
}

pub enum Process {}

impl Process {
    pub fn spawn(_: &Launch, _: &RunContext, temp: &TempFolder) -> io::Result<Self> {
        match *temp {}
    }

    pub fn send(&self, _: Vec<u8>) {
        match *self {}
    }

    pub fn next(&mut self, _: Duration) -> Event {
        match *self {}
    }

    pub fn end(self) -> (String, String) {
        match self {}
    }
}
