"""The embedded session and its frames."""
