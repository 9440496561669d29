"""Parts of a log made fit to hand on: cut, redacted or summarised."""
