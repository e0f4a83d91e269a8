"""A session's tabs: their options, frames, popups, dialogs and downloads, and how far each has loaded."""
