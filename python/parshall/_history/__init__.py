"""The stored reports of earlier runs."""
