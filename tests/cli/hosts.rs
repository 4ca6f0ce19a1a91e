//! Importing the transcripts of hosts other than Claude Code.
