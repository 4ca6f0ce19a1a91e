//! Finding the history that hosts keep, and telling who its agents are.
